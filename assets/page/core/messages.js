// The server writes for those who call it with options. Here its messages lose the advice that names one, for which
// the page has controls, and the rest is put in the page's words.

import { oneStep } from "./words.js";

/** What the page calls each option. @type {Fields} */
export const OPTION_LABELS = {
  value: "Column to forecast",
  time: "Date column",
  by: "One series for each",
  covariates: "Known ahead",
  past_covariates: "Past only",
  frequency: "One value for each",
  date_format: "Order of dates",
  decimal: "Decimal mark",
  duplicates: "Rows with the same date",
  gaps: "Dates with no row",
  missing: "Marks of an empty cell",
  timezone: "Time zone",
  start: "First date",
  sheet: "Sheet",
  header_row: "Row of column names",
  separator: "Columns are split by",
  encoding: "Text encoding",
  entry: "File in the archive",
  json_path: "Table",
  name: "Name",
  holidays: "Public holidays",
  horizon: "Horizon",
  floor: "Lowest possible value",
  cap: "Highest possible value",
  exclude: "Dates to leave out",
};
const UNLABELLED = ["future", "errors", "key", "origin", "point", "version", "layout", "categorical"];
const OPTION = new RegExp(`^\`(${[...Object.keys(OPTION_LABELS), ...UNLABELLED].join("|")})(=.*)?\`$`);
const ADVICE =
  /(?:[;,.] (?:or |so also )?|^)(?:set|give|list|name|ask|use|check|if|to gather|the stamps repeat)\b[^;]*`.*|; `\w+=.*|, and a forecast's `errors` lists them|, or PUT to replace it/gi;

/** @type {[RegExp, string][]} */
const WORDS = [
  [/\b(?:time)?stamp/g, "date"],
  [/\bcovariate/g, "column"],
  [/\bsteps\b/g, "periods"],
  [/\bstep\b/g, "period"],
  [/\bkeys?\b(?! (?:only|was|can))(?<!needs a key)/g, "series"],
  [/; send a /g, "; it needs to be a "],
];

/** @type {(message: string) => string} */
export function plain(message) {
  /** What is quoted is the user's, and is set aside so that it stays as it is. @type {string[]} */
  const quoted = [];
  let text = message.replace(/"(?:[^"\\]|\\.)*"|`[^`]*`/g, (quote) =>
    OPTION.test(quote) ? quote : `\uE000${quoted.push(quote.slice(1, -1)) - 1}\uE001`,
  );
  text = text.replace(ADVICE, "") || text;
  for (const [word, said] of WORDS) text = text.replace(word, said);
  return text
    .replace(/`(\w+)[^`]*`/g, (_, option) => `“${OPTION_LABELS[option] ?? option}”`)
    .replace(/\bPT?[\d.]+[YMWDHS]\b/g, (frequency) => `one a ${oneStep({ frequency })}`.replace(/a (?=\d|h)/, "every "))
    .replace(/^./, (first) => first.toUpperCase())
    .replace(/(?<![.?])$/, ".")
    .replace(/\uE000(\d+)\uE001/g, (_, place) => `“${quoted[place]}”`);
}
