export const USES = ["transcription", "speech", "image"] as const;
export type Use = (typeof USES)[number];

export const IMAGE_GRANT = "media/image";

/** What a budget counts for a minute of audio, a thousand spoken characters, and one image. */
export const TOKENS_PER_UNIT: Record<Use, number> = {
  transcription: 1000,
  speech: 1000,
  image: 5000,
};

export interface MediaChoice {
  provider: string;
  model: string;
  voice?: string;
  /** Dollars for one of those units. */
  price?: number;
}

export interface MediaSettings extends Record<Use, MediaChoice | "auto" | "off"> {
  /** Whether a group's voice notes are transcribed to hear if they name the assistant. */
  listensInGroups: boolean;
}
