export const MAX_BODY_BYTES = 4 * 1024 * 1024;

export const TOO_LARGE = {
  code: "too_large",
  message: `A request may hold ${MAX_BODY_BYTES / 2 ** 20} MiB at most.`,
} as const;
