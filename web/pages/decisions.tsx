import { CircleHelp } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { withQuery } from "../api/client.ts";
import { useList } from "../api/queries.ts";
import type { Decision } from "../api/types.ts";
import { LinkButton } from "../components/button.tsx";
import { Segments } from "../components/fields.tsx";
import { List, Row } from "../components/list.tsx";
import { PageFrame } from "../components/page.tsx";
import { Empty, Notice } from "../components/states.tsx";
import { dotted, moment } from "../format.ts";

const POLICY = ["/connections", "Change policy"] as const;
const MODELS = ["/models", "See models"] as const;
const CHATS = ["/chats", "See chats"] as const;

/** Where each cause is put right. */
const REMEDIES: Partial<Record<Decision["reason"], readonly [string, string]>> = {
  "not-allowed": ["/people/waiting", "See who waits"],
  blocked: ["/people", "See people"],
  "group-not-allowed": ["/people/groups", "See groups"],
  "self-chat-only": POLICY,
  "dms-disabled": POLICY,
  "groups-disabled": POLICY,
  "no-model": MODELS,
  "model-failed": MODELS,
  "over-budget": ["/preferences", "See budgets"],
  undelivered: ["/connections", "See connections"],
  paused: CHATS,
  "taken-over": CHATS,
};

export function Decisions(): VNode {
  const [shown, setShown] = useState<"refused" | "all">("refused");
  const decisions = useList<Decision>(
    withQuery("/api/decisions", { refused: shown === "refused" }),
  );
  return (
    <PageFrame
      title="Why didn't it answer?"
      about="What became of each recent message. The messages themselves are not kept here."
    >
      <Segments
        label="Show"
        options={[
          ["refused", "Not answered"],
          ["all", "All messages"],
        ]}
        value={shown}
        onChange={setShown}
      />
      <div class="card">
        <List
          list={decisions}
          empty={
            <Empty
              icon={CircleHelp}
              title={shown === "all" ? "No message has come yet" : "No message went unanswered"}
            />
          }
        >
          {({ seq, name, chat, at, reason, explanation }) => {
            const remedy = REMEDIES[reason];
            return (
              <Row
                key={seq}
                title={explanation}
                detail={dotted(name ?? chat.split("@")[0], moment(at))}
              >
                {remedy && <LinkButton href={remedy[0]}>{remedy[1]}</LinkButton>}
              </Row>
            );
          }}
        </List>
      </div>
      <Notice>
        A message that is not listed never reached Errand. Check that its{" "}
        <a href="/connections">connection</a> is up. On your own number, only your chat with
        yourself is heard.
      </Notice>
    </PageFrame>
  );
}
