import { ShieldCheck } from "lucide-preact";
import type { VNode } from "preact";
import { request } from "../api/client.ts";
import { useList } from "../api/queries.ts";
import type { Approval } from "../api/types.ts";
import { ActButton } from "../components/act.tsx";
import { List, Row } from "../components/list.tsx";
import { Markdown } from "../components/markdown.tsx";
import { PageFrame } from "../components/page.tsx";
import { Empty } from "../components/states.tsx";
import { moment } from "../format.ts";

export function Approvals(): VNode {
  return (
    <PageFrame
      title="Approvals"
      about="The assistant asks before it does anything that reaches others or cannot be undone."
    >
      <div class="card">
        <List
          list={useList<Approval>("/api/approvals")}
          empty={
            <Empty icon={ShieldCheck} title="Nothing is waiting for you">
              A request appears here and in your chat, and you can answer it in either.
            </Empty>
          }
        >
          {({ code, chat, previews, expires }) => (
            <Row
              key={code}
              title={previews.map((text) => (
                <Markdown key={text} text={text} />
              ))}
              detail={
                <>
                  <code>{code}</code> · Expires: {moment(expires)} ·{" "}
                  <a href={`/chats/${chat}`}>See the chat</a>
                </>
              }
            >
              <ActButton run={() => request("POST", `/api/approvals/${code}/deny`)} done="Denied">
                Deny
              </ActButton>
              <ActButton
                kind="primary"
                run={() => request("POST", `/api/approvals/${code}/approve`)}
                done="Approved"
              >
                Approve
              </ActButton>
            </Row>
          )}
        </List>
      </div>
    </PageFrame>
  );
}
