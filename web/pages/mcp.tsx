import { Blocks, Plus, RefreshCw, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useLocation } from "preact-iso";
import { useEffect } from "preact/hooks";
import type { KnownTool, Mode } from "../../features/mcp/catalogue.ts";
import type { ServerView } from "../../features/mcp/servers.ts";
import { request } from "../api/client.ts";
import { useGet } from "../api/queries.ts";
import { ActButton, ConfirmButton, useAct } from "../components/act.tsx";
import { Badge } from "../components/badge.tsx";
import { DialogButton } from "../components/dialog.tsx";
import { Segments } from "../components/fields.tsx";
import { Row } from "../components/list.tsx";
import { PageFrame, Section } from "../components/page.tsx";
import { Empty, Loaded, Waiting } from "../components/states.tsx";
import { dotted } from "../format.ts";
import {
  AddServer,
  type Agents,
  ROLE_NAMES,
  SERVERS,
  ServerSettings,
  signIn,
} from "../parts/mcp-forms.tsx";

const MODES = [
  ["ask", "Ask first"],
  ["read", "Read"],
  ["off", "Off"],
] as const;

const SHORT = 100;

export function Mcp(): VNode {
  const isSigningIn = useSignInAnswer();
  const list = useGet<{ items: ServerView[]; agents: Agents }>(SERVERS);
  return (
    <PageFrame
      title="MCP servers"
      about="Each call asks for approval, until you mark its tool as one that only reads."
      actions={
        <DialogButton
          kind="primary"
          icon={Plus}
          title="Add an MCP server"
          content={(close) => <AddServer close={close} />}
        >
          Add server
        </DialogButton>
      }
    >
      {isSigningIn && <Waiting>Signing in…</Waiting>}
      <Loaded query={list}>
        {({ items, agents }) =>
          items.length > 0 ? (
            items.map((server) => <Server key={server.id} {...{ server, agents }} />)
          ) : (
            <div class="card">
              <Empty icon={Blocks} title="No server is connected">
                There are presets for Notion, Linear and GitHub. None has been run against its live
                server.
              </Empty>
            </div>
          )
        }
      </Loaded>
    </PageFrame>
  );
}

/** Finishes a sign-in when the browser comes back from one. True while that runs. */
function useSignInAnswer(): boolean {
  const { path, query, route } = useLocation();
  const { act, isBusy } = useAct(async ({ code, state, iss }: Record<string, string>) => {
    if (!code) throw new Error("The server did not allow the sign-in.");
    await request("POST", "/api/mcp/callback", { code, state, iss });
  }, "Signed in");
  useEffect(() => {
    if (path !== "/mcp/callback") return;
    act(query);
    route("/mcp", true);
  }, []);
  return isBusy;
}

function Server({ server, agents }: { server: ServerView; agents: Agents }): VNode {
  const { id, name, url, roles, inGroups, needsSignIn, tools } = server;
  const path = `${SERVERS}/${id}`;
  const users = roles.map((role) => ROLE_NAMES[role]).join(", ") || "Nobody";
  return (
    <Section
      title={name}
      about={dotted(new URL(url).host, users, inGroups ? "also in groups" : "in private only")}
      actions={
        <>
          <DialogButton
            title={`Settings of ${name}`}
            label={`Settings of ${name}`}
            content={(close) => <ServerSettings {...{ server, agents, close }} />}
          >
            Settings
          </DialogButton>
          <ActButton
            icon={RefreshCw}
            label={`List the tools of ${name} again`}
            done="Its tools are up to date"
            run={() => request("POST", `${path}/refresh`)}
          />
          <ConfirmButton
            icon={Trash2}
            label={`Remove ${name}`}
            run={() => request("DELETE", path)}
            ask={{
              title: `Remove ${name}?`,
              consequence: "Its key or sign-in is erased here. Revoke it at the service too.",
              verb: "Remove",
            }}
          />
        </>
      }
    >
      <ul class="rows">
        {needsSignIn && (
          <Row title="Not signed in" detail="Its tools are not offered until you sign in.">
            <ActButton kind="primary" run={() => signIn(id)}>
              Sign in
            </ActButton>
          </Row>
        )}
        {!needsSignIn && tools.length === 0 && <Row title="It has listed no tools" />}
        {tools.map((tool) => (
          <Tool key={tool.name} {...{ tool, path }} />
        ))}
      </ul>
    </Section>
  );
}

function Tool({ tool, path }: { tool: KnownTool; path: string }): VNode {
  const { act, input } = useAct((mode: Mode) =>
    request("PUT", `${path}/tools/${tool.fingerprint}`, { mode }),
  );
  return (
    <Row title={tool.name} detail={tool.description && <Description text={tool.description} />}>
      {tool.lostMark && <Badge tone="warn">Changed</Badge>}
      <Segments label={tool.name} options={MODES} value={input ?? tool.mode} onChange={act} />
    </Row>
  );
}

function Description({ text }: { text: string }): VNode {
  if (text.length <= SHORT) return <>{text}</>;
  return (
    <details>
      <summary>{text.slice(0, SHORT)}…</summary>…{text.slice(SHORT)}
    </details>
  );
}
