import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { McpServers, ServerView } from "../../features/mcp/servers.ts";
import { request } from "../api/client.ts";
import { Checkbox, Field, Select } from "../components/fields.tsx";
import { Form } from "../components/form.tsx";
import { Notice } from "../components/states.tsx";

export const SERVERS = "/api/mcp/servers";

export type Agents = ReturnType<McpServers["list"]>["agents"];

export const ROLE_NAMES = { owner: "You", admin: "Admins", member: "Members", guest: "Guests" };

const PRESETS = {
  Notion: { url: "https://mcp.notion.com/mcp", auth: "oauth", about: "Notion pages and databases" },
  Linear: { url: "https://mcp.linear.app/mcp", auth: "oauth", about: "Linear issues and projects" },
  // GitHub registers no clients by itself, so it takes a personal access token.
  GitHub: {
    url: "https://api.githubcopilot.com/mcp/",
    auth: "header",
    about: "GitHub code, issues and pull requests",
  },
} as const;

const CHOICES = [...Object.keys(PRESETS), "Another server"].map((it) => [it, it] as const);
const WAYS = [
  ["oauth", "Signing in (OAuth)"],
  ["header", "A key"],
  ["none", "Nothing"],
] as const;

const ABOUT = {
  label: "What it is for",
  name: "about",
  maxLength: 100,
  isOptional: true,
  hint: "The assistant decides by these words when to use it.",
};

/** Leaves for the server's consent page, which leads back to /mcp/callback. */
export async function signIn(id: string): Promise<void> {
  location.assign((await request<{ url: string }>("POST", `${SERVERS}/${id}/connect`)).url);
}

export function AddServer({ close }: { close: () => void }): VNode {
  const [choice, setChoice] = useState("Notion");
  const [way, setWay] = useState<ServerView["auth"]>("oauth");
  const preset = Object.entries(PRESETS).find(([name]) => name === choice)?.[1];
  const auth = preset?.auth ?? way;
  return (
    <Form
      submit={auth === "oauth" ? "Add and sign in" : "Add"}
      onDone={close}
      onCancel={close}
      run={async (value) => {
        const { id, needsSignIn } = await request<ServerView>("POST", SERVERS, {
          name: value("name") || choice,
          url: value("url"),
          about: value("about"),
          auth,
          key: value("key") || undefined,
          header: value("header") || undefined,
          ...preset,
        });
        if (!needsSignIn) return;
        // So that the form can be sent again.
        await signIn(id).catch(async (error: unknown) => {
          await request("DELETE", `${SERVERS}/${id}`);
          throw error;
        });
      }}
    >
      <Select
        label="Server"
        hint={preset?.url}
        options={CHOICES}
        value={choice}
        onChange={setChoice}
      />
      {preset ? (
        <Notice>This preset has never been run against the live {choice} server.</Notice>
      ) : (
        <>
          <Field label="Name" name="name" maxLength={24} />
          <Field label="Address" name="url" type="url" placeholder="https://example.com/mcp" />
          <Field {...ABOUT} />
          <Select label="It asks for" options={WAYS} value={way} onChange={setWay} />
          {way === "header" && <Field label="Header" name="header" initial="Authorization" />}
        </>
      )}
      {auth === "header" && (
        <Field
          label={preset ? "Personal access token" : "Key"}
          name="key"
          type="password"
          hint="It is stored encrypted and is never shown again."
        />
      )}
    </Form>
  );
}

export function ServerSettings(props: {
  server: ServerView;
  agents: Agents;
  close: () => void;
}): VNode {
  const { server, agents, close } = props;
  return (
    <Form
      submit="Save"
      done="Saved"
      onDone={close}
      onCancel={close}
      run={(value) =>
        request("PATCH", `${SERVERS}/${server.id}`, {
          about: value("about"),
          roles: Object.keys(ROLE_NAMES).filter((role) => value(role)),
          agents: agents.map(({ id }) => id).filter((id) => value(`agent-${id}`)),
          inGroups: Boolean(value("inGroups")),
          key: value("key") || undefined,
        })
      }
    >
      <Field {...ABOUT} initial={server.about} />
      <p class="muted">Whoever may use it acts as your account, and approves their own calls.</p>
      {Object.entries(ROLE_NAMES).map(([role, label]) => (
        <Checkbox
          key={role}
          name={role}
          label={label}
          isOn={server.roles.some((it) => it === role)}
        />
      ))}
      <Checkbox
        name="inGroups"
        label="In groups too"
        hint="Everyone in the group reads the answer."
        isOn={server.inGroups}
      />
      {agents.map(({ id, name }) => (
        <Checkbox
          key={id}
          name={`agent-${id}`}
          label={`Through ${name}`}
          isOn={server.agents.includes(id)}
        />
      ))}
      {server.auth === "header" && <Field label="New key" name="key" type="password" isOptional />}
    </Form>
  );
}
