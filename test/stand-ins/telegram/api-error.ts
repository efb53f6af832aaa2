import type { ResponseParameters } from "@grammyjs/types";

/** A refusal by the Bot API. */
export class ApiError extends Error {
  readonly status: number;
  readonly parameters: ResponseParameters | undefined;

  constructor(status: number, description: string, parameters?: ResponseParameters) {
    super(description);
    this.status = status;
    this.parameters = parameters;
  }
}

export function badRequest(cause: string, parameters?: ResponseParameters): ApiError {
  return new ApiError(400, `Bad Request: ${cause}`, parameters);
}
