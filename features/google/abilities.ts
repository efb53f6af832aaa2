const PREFIX = "https://www.googleapis.com/auth/";
const ALL_MAIL = "https://mail.google.com/";

/** What Errand can do with an account, and the scopes of which any one allows it. */
const SCOPES_FOR = {
  "calendar-read": ["calendar", "calendar.readonly"],
  "calendar-write": ["calendar"],
  "gmail-read": [ALL_MAIL, "gmail.modify", "gmail.readonly"],
  "gmail-send": [ALL_MAIL, "gmail.modify", "gmail.compose", "gmail.send"],
  "gmail-write": [ALL_MAIL, "gmail.modify"],
  "drive-read": ["drive", "drive.readonly"],
  "drive-upload": ["drive", "drive.file"],
  "docs-read": ["documents", "documents.readonly", "drive", "drive.readonly"],
  "docs-write": ["documents", "drive"],
  "sheets-read": ["spreadsheets", "spreadsheets.readonly", "drive", "drive.readonly"],
  "sheets-write": ["spreadsheets", "drive"],
};

export type Ability = keyof typeof SCOPES_FOR;

/** None of these can delete mail for good, or delete or share a file that Errand did not make. */
export const REQUESTED_SCOPES = [
  "openid",
  "email",
  ...["calendar", "gmail.modify", "drive.readonly", "drive.file", "documents", "spreadsheets"].map(
    (name) => PREFIX + name,
  ),
];

/** People can untick any box on the consent page, so this goes by what Google says was granted. */
export function abilitiesIn(scope: string): Ability[] {
  const granted = scope.split(" ").map((name) => name.replace(PREFIX, ""));
  return (Object.keys(SCOPES_FOR) as Ability[]).filter((ability) =>
    SCOPES_FOR[ability].some((name) => granted.includes(name)),
  );
}

/** Held while nobody else can read the main calendar of any of the person's accounts. */
export const PRIVATE_CALENDAR = "google/private-calendar";

export function grantOf(ability: Ability): string {
  return `google/${ability}`;
}
