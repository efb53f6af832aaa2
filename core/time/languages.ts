import * as de from "chrono-node/de";
import * as es from "chrono-node/es";
import * as fr from "chrono-node/fr";
import * as it from "chrono-node/it";
import * as ja from "chrono-node/ja";
import * as nl from "chrono-node/nl";
import * as pt from "chrono-node/pt";
import * as ru from "chrono-node/ru";
import * as zh from "chrono-node/zh";

/**
 * A language that chrono reads, with patterns for what it leaves out or misreads: repeats, parts of
 * the day and a few delays. Unread, those words would give a wrong time instead of none.
 */
export type Language = {
  parse: typeof es.parse;
  script: RegExp;
  /** Joining words before a time, and between it and the text. */
  before: string;
  after: string;
  words: Partial<Record<Meaning, string>>;
};

export type Meaning =
  | "past"
  | "minutes"
  | "hours"
  | "days"
  | "halfHour"
  | "halfPast"
  | "hourOfDay"
  | "afterTomorrow"
  | "tonight"
  | "everyDay"
  | "every"
  | "morning"
  | "afternoon"
  | "night";

const LATIN = /[a-z]/;
const CJK = /[\p{sc=Han}\p{sc=Hiragana}]/u;
const N = String.raw`(\d{1,6})`;
const IN_PT = "(?:em|daqui a|dentro de)";

export const LANGUAGES: Language[] = [
  {
    parse: es.parse,
    script: LATIN,
    before: "a|el|los|para",
    after: "que|de",
    words: {
      past: `hace ${N} \\p{L}+`,
      minutes: `(?:en|dentro de) ${N} mins?`,
      days: `(?:en|dentro de) ${N} d[ií]as?`,
      halfHour: "(?:en|dentro de) media hora",
      halfPast: "y media",
      afterTomorrow: "pasado mañana",
      tonight: "esta noche",
      everyDay: "todos los d[ií]as|cada d[ií]a|a diario|diariamente",
      every: "todos los|todas las|cada",
      morning: "(?:por|de|en) la (?:mañana|madrugada)",
      afternoon: "(?:por|de|en) la tarde|esta tarde",
      night: "(?:por|de|en) la noche",
    },
  },
  {
    parse: pt.parse,
    script: LATIN,
    before: "às|as|na|no|dia|em",
    after: "de|que",
    words: {
      past: `há ${N} \\p{L}+`,
      minutes: `${IN_PT} ${N} min(?:utos?)?`,
      hours: `${IN_PT} ${N} horas?`,
      days: `${IN_PT} ${N} dias?`,
      halfHour: `${IN_PT} meia hora`,
      halfPast: "e meia",
      hourOfDay: String.raw`(?:[àa]s )?(\d\d?)(?:h(\d\d)|h|(?<=s \d+) horas)`,
      afterTomorrow: "depois de amanhã",
      tonight: "esta noite",
      everyDay: "todos os dias|todo dia|diariamente",
      every: "todos os|todas as|tod[ao]|(?:a )?cada",
      morning: "(?:de|da|pela) manhã",
      afternoon: "(?:de|da|à) tarde",
      night: "(?:de|da|à) noite",
    },
  },
  {
    parse: fr.parse,
    script: LATIN,
    before: "à|le|ce",
    after: "de|que",
    words: {
      halfHour: "dans une demi-heure",
      halfPast: "et demie",
      afterTomorrow: "apr[èe]s[- ]demain",
      tonight: "ce soir",
      everyDay: "tous les jours|chaque jour",
      every: "tous les|toutes les|chaque",
      morning: "(?:du |le |ce )?matin",
      afternoon: "(?:de l['’]|cet )?apr[èe]s-midi",
      night: "(?:du |le )?soir",
    },
  },
  {
    parse: de.parse,
    script: LATIN,
    before: "am|um",
    after: "an|dass",
    words: {
      halfHour: "in einer halben stunde",
      everyDay: "jeden tag|täglich",
      every: "jede[ns]?|alle(?= \\d+ (?:min|stunden|tage|wochen))|stündlich|wöchentlich|monatlich",
      morning: "früh|morgens|vormittags?",
      afternoon: "nachmittags?",
      night: "abends?",
    },
  },
  {
    parse: it.parse,
    script: LATIN,
    before: "il|alle",
    after: "di|che",
    words: {
      halfPast: "e mezz[ao]",
      afterTomorrow: "dopodomani",
      tonight: "stasera",
      everyDay: "ogni giorno|tutti i giorni",
      every: "ogni|tutti i|tutte le",
      morning: "(?:di |del )?mattin[ao]",
      afternoon: "(?:di |del )?pomeriggio",
      night: "(?:di |della )?sera",
    },
  },
  {
    parse: nl.parse,
    script: LATIN,
    before: "op|om",
    after: "aan|dat",
    words: {
      afterTomorrow: "overmorgen",
      tonight: "vanavond",
      everyDay: "(?:elke|iedere) dag|dagelijks",
      every: "elke?|iedere?",
    },
  },
  {
    parse: ru.parse,
    script: /[а-я]/,
    before: "во?",
    after: "что|о",
    words: {
      everyDay: "каждый день|ежедневно",
      every: "кажд\\p{L}+|еже\\p{L}+но",
      morning: "утр(?:а|ом)",
      afternoon: "дн[её]м|(?<=в \\d\\d? (?:час\\p{L}* )?)дня",
      night: "вечер(?:а|ом)|ночи",
    },
  },
  {
    parse: zh.parse,
    script: CJK,
    before: "在|提醒我",
    after: "提醒我",
    words: { past: `${N}(?:分[钟鐘]|小[时時]|天)前`, everyDay: "每天", every: "每个?" },
  },
  {
    parse: ja.parse,
    script: CJK,
    before: "の",
    after: "に|の",
    words: {
      past: `${N}(?:分|時間|日)前`,
      hours: `${N}時間(?:後|(?=\\d+分後))`,
      minutes: `${N}分後`,
      days: `${N}日後`,
      afterTomorrow: "明後日|あさって",
      tonight: "今夜|今晩",
      everyDay: "毎日",
      every: "毎週?",
      morning: "朝(?=の?\\d|に)",
      night: "夜(?=の?\\d|に)",
    },
  },
];
