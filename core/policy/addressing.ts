/** Scripts that put no space between words, or join endings to a name. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Hangul}`;
const LETTER = String.raw`[[\p{L}\p{N}\p{M}_]--[${UNSPACED}]]`;

/** Recognises the assistant's name as a word of its own, but not in a link or an email address. */
export class Name {
  static #latest: Name | undefined;
  readonly #anywhere: RegExp;
  readonly #leading: RegExp;

  /** Compiling the patterns costs more than all else in admitting a message. */
  static of(name: string): Name {
    if (Name.#latest?.name !== name) Name.#latest = new Name(name);
    return Name.#latest;
  }

  private constructor(readonly name: string) {
    const literal = name.normalize().replace(/[\\^$.*+?()[\]{}|/]/g, String.raw`\$&`);
    const before = String.raw`(?<!${LETTER}[@.\-]?|/)`;
    const after = String.raw`(?![@.\-]?${LETTER})`;
    this.#anywhere = new RegExp(before + literal + after, "iv");
    this.#leading = new RegExp(String.raw`^\s*@?${literal}[\s,:]+`, "iv");
  }

  isIn(text: string): boolean {
    return this.#anywhere.test(withoutLinks(text.normalize()));
  }

  strippedFrom(text: string): string {
    return text.replace(this.#leading, "");
  }
}

function withoutLinks(text: string): string {
  return text.replace(/https?:\/\/[!-~]+|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]+/gi, " ");
}

export interface Command {
  name: string;
  rest: string;
}

/** Reads `/name rest`. A path such as `/etc/hosts` is not a command. */
export function commandIn(text: string): Command | undefined {
  const [opening, name] = /^\s*[/／]([a-z][a-z_]{0,31})[.!]?(?:\s+|$)/i.exec(text) ?? [];
  if (!opening || !name) return undefined;
  return { name: name.toLowerCase(), rest: text.slice(opening.length).trim() };
}

/** People choose their own names, so one must not be able to pose as a label or a new line. */
export function tidyName(name: string): string {
  const plain = name.slice(0, 200).replace(/[\p{Cc}\p{Zl}\p{Zp}[\]<>]/gu, " ");
  return Array.from(plain.replace(/\s+/g, " ").trim()).slice(0, 64).join("");
}
