import { MINUTE, SECOND } from "../../core/time/wait.ts";

const MB = 1024 * 1024;

/** docs/media.md states the same figures. */
export const MEDIA_LIMITS = {
  /** Also the most that Telegram gives a bot. */
  receivedBytes: 20 * MB,
  /** It crosses to the socket host as base64, in several copies. */
  sentBytes: 8 * MB,
  filesPerReply: 10,
  filesPerTurn: 20,
  imageBytes: 5 * MB,
  imagesPerTurn: 10,
  imageBytesPerTurn: 8 * MB,
  /** Characters. A piece fits a tool's result. */
  piece: 15_000,
  /** Once a request holds this much of files' texts, no further one is added. */
  charactersPerTurn: 50_000,
  audioSeconds: 30 * 60,
  /** The longest voice note in a group's chatter that is checked for the assistant's name. */
  overheardSeconds: 2 * 60,
  spokenCharacters: 1500,
  /** How long after a photo or file the next may come and still be part of one question. */
  albumPauseMs: 3 * SECOND,
  albumMs: 30 * SECOND,
  downloadMs: 45 * SECOND,
  /** After this long on a turn's files, no further one is begun. */
  openingMs: 2 * MINUTE,
  /** How long before a question a file still counts as sent with it. */
  justBeforeMs: 5 * MINUTE,
};
