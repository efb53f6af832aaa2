import { Send } from "lucide-preact";
import type { VNode } from "preact";
import type { ErrandView } from "../../features/errands/errands.ts";
import { request } from "../api/client.ts";
import { useList } from "../api/queries.ts";
import { ConfirmButton } from "../components/act.tsx";
import { Badge } from "../components/badge.tsx";
import { List, Row } from "../components/list.tsx";
import { PageFrame } from "../components/page.tsx";
import { Empty } from "../components/states.tsx";
import { dotted, moment } from "../format.ts";

export function Errands(): VNode {
  return (
    <PageFrame
      title="Errands"
      about="People whom the assistant has written to for you. Their replies come to your chat, and they get no answer without your approval."
    >
      <div class="card divided">
        <List
          list={useList<ErrandView>("/api/errands")}
          empty={
            <Empty icon={Send} title="No errands yet">
              With WhatsApp linked, ask the assistant something like “Ask the plumber whether
              Tuesday works”.
            </Empty>
          }
        >
          {(errand) => (
            <Row
              key={errand.seq}
              title={errand.to}
              detail={dotted(`“${errand.subject}”`, moment(errand.activeAt))}
            >
              <State {...errand} />
              {errand.isOpen && (
                <ConfirmButton
                  kind="quiet"
                  done="Closed"
                  run={() => request("POST", `/api/errands/${errand.seq}/close`)}
                  ask={{
                    title: "Close this errand?",
                    consequence: `Messages from ${errand.to} will no longer be passed on to you.`,
                    verb: "Close errand",
                  }}
                >
                  Close
                </ConfirmButton>
              )}
            </Row>
          )}
        </List>
      </div>
    </PageFrame>
  );
}

function State({ delivery, replies, isOpen }: ErrandView): VNode {
  if (delivery === "failed") return <Badge tone="bad">Not delivered</Badge>;
  if (!isOpen) return <Badge>Closed</Badge>;
  if (replies > 0) return <Badge tone="good">Replied</Badge>;
  if (delivery === "unknown") return <Badge tone="bad">May not have arrived</Badge>;
  return <Badge>{delivery === "sent" ? "No reply yet" : "Sending"}</Badge>;
}
