/** Gives the bytes of a font, by its file's name. */
export type FontFiles = (name: string) => Promise<Uint8Array>;

/** The fonts that `copy-fonts.mjs` has put among the Worker's static assets. */
export function fontFilesIn(assets: Pick<Fetcher, "fetch">): FontFiles {
  return async (name) => {
    const response = await assets.fetch(`https://assets.invalid/fonts/${name}`);
    if (!response.ok) throw new Error(`The build lacks the font ${name}.`);
    return response.bytes();
  };
}
