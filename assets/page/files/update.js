// New data for a model that is there.

import { pathOf, Refusal } from "../core/api.js";
import { actions, busyWith, button, card, facts, failureOf, muted, notice, part } from "../core/controls.js";
import { el } from "../core/dom.js";
import { get, reply } from "../core/replies.js";
import { here, link, state } from "../core/state.js";
import { answers } from "./open.js";
import { refusalCard } from "./questions.js";
import { optionsOf, summary } from "./reading.js";
import { fileHeader } from "./review.js";
import { rolesTable, tryReading } from "./roles.js";
import { addRows } from "./store.js";

/** @type {(file: File, name: string) => Child} */
export const updateScreen = (file, name) => [fileHeader(`New data for ${name}`), part(() => update(file, name))];

/** @type {(file: File, name: string) => Child} */
function update(file, name) {
  const id = here().file;
  /** @type {Model} */
  const model = get(pathOf("models", name));
  /** @type {Series} */
  const series = get(pathOf("series", model.series));
  const options = answers();
  // Rows that can be added, such as a plan alone, may be no series on their own, so a refusal here decides nothing.
  const { series: read, preview } = reply(
    `rows of ${id}`,
    (signal) => tryReading(file, { ...optionsOf(series), ...options }, signal),
    { edition: here().answers, isOfFile: true },
  );
  const failure = state.failure?.error;
  const isRefused = failure instanceof Refusal && Boolean(failure.code) && !failure.isPassing;
  const isSummed = series.read.duplicates === "sum";
  const overlaps = read?.start && series.end && read.start <= series.end;
  const wouldDouble = isSummed && overlaps;
  return [
    isRefused && refusalCard(failure, file, options),
    card(
      "update",
      file.name,
      preview && rolesTable(preview, {}),
      facts([
        ["Stored", summary(series)],
        ["This file", read && summary(read)],
      ]),
      wouldDouble
        ? notice(
            "This file has dates that are stored already, and rows with the same date are added up. If it repeats rows that you gave before, replace the data, or they will count twice.",
          )
        : muted(
            "New dates are added, and a date that is stored already takes the new value. Then the model is trained again.",
          ),
      !isRefused && failureOf("store"),
      actions(
        button("Add these rows", () => addRows(file, options, model), {
          class: !wouldDouble && "primary",
          ...busyWith("store"),
        }),
        el("a", { class: "button", href: link({ file: id, replace: name }) }, "Replace all the data"),
        el("a", { class: "button", href: link({ file: id }) }, "Make a new forecast"),
      ),
    ),
  ];
}
