// What to ask or tell when a file cannot be read as it is.

import { actions, button, card, explained, field, filePicker, form, muted, notice, problem } from "../core/controls.js";
import { el } from "../core/dom.js";
import { OPTION_LABELS } from "../core/messages.js";
import { ifThere, reply } from "../core/replies.js";
import { go, here, hold } from "../core/state.js";
import { count, oneStep } from "../core/words.js";
import { answer, openFile } from "./open.js";
import { valueLabel } from "./reading.js";

/** @import { Refusal } from "../core/api.js" */

const MOST_EDITED_BYTES = 1e6;
/** Their choices would keep a mistake, or lead to the same refusal. */
const WITHOUT_CHOICES = ["stray_stamp", "no_values"];
/** No other way to read the file would help. */
export const NOT_A_TABLE = ["unsupported_format", "no_data"];

/** @type {(refusal: Refusal, file: File, options: Options) => View} */
export function refusalCard(refusal, file, options) {
  const choices = (WITHOUT_CHOICES.includes(refusal.code) ? [] : refusal.choices)
    .map(({ option, values }) => ({ option, values: values.filter((value) => value !== `${options[option]}`) }))
    .filter(({ values }) => values.length);
  // A cell that is no number is more often a slip than a mark for an empty one.
  const isQuestion = choices.some(({ option }) => option !== "missing") && refusal.code !== "invalid_date";
  const buttons = choices.map(({ option, values }) =>
    el(
      "div",
      { class: "field answers", role: "group" },
      OPTION_LABELS[option] ?? option,
      actions(values.map((value) => button(valueLabel(option, value), () => answer({ ...options, [option]: value })))),
    ),
  );
  if (isQuestion) return card("question", "One thing to settle", notice(explained(refusal)), buttons);
  const isTable = !NOT_A_TABLE.includes(refusal.code);
  return card(
    "question",
    isTable ? "Something needs correcting" : "This is not a table of numbers",
    problem(explained(refusal)),
    (isTable || file.name === "pasted") && editor(file),
    buttons,
    actions(filePicker(isTable ? "Choose a corrected file" : "Choose another file", openFile)),
  );
}

/** Only for text that the browser reads as the server does. @type {(file: File) => Child} */
function editor(file) {
  const value = file.size <= MOST_EDITED_BYTES && ifThere(() => reply(`text of ${here().file}`, () => file.text()));
  if (!value || value.includes("\uFFFD") || value.includes("\0")) return null;
  return form(
    ({ text = "" }) => go({ ...here(), file: hold(new File([text], file.name)) }),
    field("Correct it here", el("textarea", { name: "text", rows: 10, wrap: "off", spellcheck: "false", value })),
    actions(el("button", { class: "primary" }, "Read again")),
  );
}

/** A ledger has no row for a day with no sales, and a sensor none for a day that it was off. Only the user knows which.
 * @type {(series: Series, options: Options) => Child} */
export function gapsQuestion(series, options) {
  const hasMany = series.warnings.some(({ code }) => code === "many_gaps") || series.read.duplicates === "sum";
  if (options.gaps || !series.missing || !hasMany) return null;
  const step = oneStep(series);
  /** @type {(gaps: string, label: string) => View} */
  const choice = (gaps, label) => button(label, () => answer({ ...options, gaps }));
  return card(
    "question",
    `What does it mean when there is no row for a ${step}?`.replace(/a (?=\d)/, "").replace("a hour", "an hour"),
    muted(
      `${series.missing.toLocaleString()} of ${count(series.points, "value")} are absent. `,
      "If those were zero, as in a list of orders, leaving them out would make the forecast far too high.",
    ),
    el("div", { class: "actions answers" }, choice("zero", "It was zero"), choice("missing", "It was not recorded")),
  );
}
