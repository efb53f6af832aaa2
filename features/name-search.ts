/** Finds names in SQL in any letter case, although SQLite's own `lower` knows only ASCII. */

/** The ways that what was typed may be written in a name, as JSON for `holdsAny`. */
export function spellingsOf(typed: string): string {
  const lower = typed.normalize().toLowerCase();
  const capitalised = lower.replace(/(?<!\p{L})\p{L}/gu, (letter) => letter.toUpperCase());
  const first = lower.replace(/^./u, (letter) => letter.toUpperCase());
  const digits = /^[\d\s()+.-]{4,}$/.test(typed) ? [typed.replace(/\D/g, "")] : [];
  const spellings = [typed, lower, capitalised, first, lower.toUpperCase(), ...digits];
  return JSON.stringify([
    ...new Set(spellings.map((it) => it.replace(/[A-Z]/g, (c) => c.toLowerCase()))),
  ]);
}

/** An SQL condition: `expression` holds one of the spellings bound as `parameter`. */
export function holdsAny(expression: string, parameter: string): string {
  return `EXISTS (SELECT 1 FROM json_each(${parameter}) WHERE instr(lower(${expression}), value))`;
}
