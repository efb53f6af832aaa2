import type { ModelServer } from "../stand-ins/model.ts";
import type { Installation } from "./installation.ts";
import { until } from "./until.ts";

/** One workspace as its owner sees it, through the API and the terminal chat. */
export class Tenant {
  readonly #unread: string[] = [];

  constructor(
    readonly errand: Installation,
    readonly id = "main",
    readonly token = errand.secrets.cliToken,
  ) {}

  /** Makes a further workspace. */
  static async create(errand: Installation, model: ModelServer) {
    const { id, token } = await new Tenant(errand).call("POST", "/api/workspaces", {
      name: "Shop",
    });
    const tenant = new Tenant(errand, id, token);
    const { url: baseUrl, apiKey } = model;
    await tenant.call("PUT", "/api/model", { baseUrl, apiKey, model: model.model });
    return tenant;
  }

  /** Resolves with the body of a call that must succeed. */
  async call(method: string, path: string, content?: unknown) {
    const { status, body } = await this.errand.api(method, path, content, this.token);
    if (status !== 200) throw new Error(`${method} ${path}: ${status} ${JSON.stringify(body)}`);
    return body;
  }

  async list(path: string): Promise<any[]> {
    return (await this.call("GET", path)).items;
  }

  /** Waits for a connection to be in a state. By default, that is the newest one. */
  untilConnection(state: string, id?: string) {
    const find = async () => {
      const connection = (await this.list("/api/connections")).findLast(
        (it) => !id || it.id === id,
      );
      return connection?.state === state && connection;
    };
    return until(find, `a connection that is ${state}`);
  }

  /** Waits for the decision log to give `reason` for a sender, or in their chat. */
  untilDecided(reason: string, address: string | number) {
    const isIt = (it) => it.reason === reason && [it.sender, it.chat].includes(String(address));
    return until(async () => (await this.list("/api/decisions")).find(isIt), `"${reason}"`);
  }

  async say(text: string, id: string = crypto.randomUUID()) {
    await this.call("POST", "/api/chat/messages", { id, text });
  }

  nextReply(): Promise<string> {
    return until(async () => {
      if (this.#unread.length === 0) {
        const items = await this.list("/api/chat/messages?wait=1");
        this.#unread.push(...items.map(({ text }) => text));
      }
      return this.#unread.shift();
    }, "a reply in the terminal");
  }

  async ask(text: string) {
    await this.say(text);
    return this.nextReply();
  }
}
