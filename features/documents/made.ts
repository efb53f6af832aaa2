export interface Made {
  bytes: Uint8Array;
  mime: string;
  extension: string;
}
