const DIGIT = /\p{Nd}/u;

/**
 * Lower case, with ASCII for full-width forms, dashes, spaces and the digits of any script. Every
 * character keeps its index, so that a match can be cut out of the text as it was typed.
 */
export function foldTyped(typed: string): string {
  return typed.replace(/[^ -@a-z\n]/g, (character) => {
    if (DIGIT.test(character)) return String(digitValue(character.charCodeAt(0)));
    if (/[\p{Pd}−]/u.test(character)) return "-";
    if (/\s/.test(character)) return " ";
    const folded = character.normalize("NFKC").toLowerCase();
    return folded.length === 1 ? folded : character;
  });
}

/** Unicode keeps each script's digits together, from zero to nine. */
function digitValue(code: number): number {
  let zero = code;
  while (DIGIT.test(String.fromCharCode(zero - 1))) zero--;
  return (code - zero) % 10;
}
