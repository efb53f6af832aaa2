import { fold } from "../text/words.ts";

/** A word that is yes in one language and no in another, such as "tak", is in neither list. */
const YES =
  "yes,y,yeah,yep,yup,yes please,sure,ok,okay,approve,approved,confirm,go ahead,do it,👍,👌,✅,si,si por favor,vale,de acuerdo,sim," +
  "oui,d accord,ja,evet,ya,iya,да,так,نعم,हाँ,हां,是,是的,好,好的,可以,同意,はい,네,예,ใช่";
const NO =
  "no,n,nope,no thanks,deny,denied,reject,cancel,don t,dont,👎,❌,nao,non,nein,nee,nie,hayır,tidak," +
  "нет,ні,لا,नहीं,不,不要,不行,否,いいえ,아니요,ไม่";

const ANSWERS = new Map([
  ...YES.split(",").map((word) => [fold(word), true] as const),
  ...NO.split(",").map((word) => [fold(word), false] as const),
]);

/** True for a plain yes and false for a plain no. "Yes, but…" and "yes?" are neither. */
export function assentIn(text: string): boolean | undefined {
  if (text.length > 30) return undefined;
  const bare = fold(text).replace(/[\s.,!¡。、'’]+|\p{Emoji_Modifier}|\uFE0F/gu, " ");
  return ANSWERS.get(bare.trim());
}
