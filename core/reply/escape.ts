/** Markup characters, and what would make the parser take a bare address and its backslashes. */
const MARKUP =
  /[\\*`[\]<>~|&#@]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\.|^[-+=:(]|(?<=^\d+)[.)]|!$/gi;

/** White space that Markdown would trim, or that would end the list item or quote around it. */
const FRAGILE_SPACE = /[^\S ]|^ | $/g;

const ESCAPED = /\\([!-/:-@[-`{-~])|&#(\d{1,7}|x[\da-f]{1,6});|&([a-z]{2,6});/gi;

const ENTITIES = new Map(
  Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00A0" }),
);

/** Makes text come out as typed when placed in a Markdown message, anywhere but inside code. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(MARKUP, "\\$&")
    .replace(FRAGILE_SPACE, (space) => `&#${space.charCodeAt(0)};`);
}

/** Resolves backslash escapes and character references. */
export function unescapeMarkdown(source: string): string {
  return source.replace(
    ESCAPED,
    (whole: string, escaped?: string, number?: string, name?: string): string => {
      if (name !== undefined) return ENTITIES.get(name) ?? whole;
      if (escaped !== undefined) return escaped;
      const point = Number(`0${number}`);
      const valid = point > 0 && point <= 0x10ffff && (point < 0xd800 || point > 0xdfff);
      return valid ? String.fromCodePoint(point) : whole;
    },
  );
}
