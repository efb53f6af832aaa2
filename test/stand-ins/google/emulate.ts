/** The `emulate` package's Google, which was written by others, behind one origin with Google's paths. */
import { createEmulator } from "emulate";
import { sendJson, serve } from "../loopback.ts";

const MOVED: Record<string, string> = { "/token": "/oauth2/token", "/revoke": "/oauth2/revoke" };

export async function startEmulate(seed: object) {
  const emulator = await createEmulator({ service: "google", port: 0, seed: { google: seed } });
  const front = await serve(async ({ url = "", method, headers }, body, response) => {
    const { authorization = "", "content-type": type = "application/json" } = headers;
    const ask = (path: string) =>
      fetch(emulator.url + path, {
        method,
        headers: { authorization, "content-type": type },
        body: body || undefined,
      });
    // It cannot get a single event, which the preview of a deletion needs.
    const [, list, id] = (method === "GET" && /^(.+\/events)\/([\w-]+)$/.exec(url)) || [];
    if (list) {
      const { items } = (await (await ask(list)).json()) as { items: { id: string }[] };
      return sendJson(
        response,
        200,
        items.find((it) => it.id === id),
      );
    }
    const answer = await ask(MOVED[url] ?? url);
    response.writeHead(answer.status).end(await answer.bytes());
  });

  return {
    origin: front.origin,
    /** Picks the user on the consent page. Gives where the browser goes next. */
    async consent(url: string, email: string) {
      const body = new URLSearchParams([...new URL(url).searchParams, ["email", email]]);
      const init = { method: "POST", body, redirect: "manual" } as const;
      const { headers } = await fetch(`${emulator.url}/o/oauth2/v2/auth/callback`, init);
      return headers.get("location")!;
    },
    close: () => Promise.all([front.close(), emulator.close()]),
  };
}
