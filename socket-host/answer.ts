import type { Readable } from "node:stream";

/** Its length is known beforehand, which R2 requires of whatever is streamed into it. */
export interface SizedStream {
  stream: Readable;
  length: number;
}

/** What the host replies to a call. */
export interface Answer {
  status: number;
  body?: string | Buffer | SizedStream;
  type?: string;
}

export function json(value: unknown, status = 200): Answer {
  return { status, body: JSON.stringify(value), type: "application/json" };
}

/** A call that cannot be served. The message goes to the Worker, and holds no chat content. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}
