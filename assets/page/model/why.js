// What a forecast is made of: a baseline, and what the calendar and each column add to it.

import { chart, hue } from "../chart/chart.js";
import { muted, table } from "../core/controls.js";
import { el } from "../core/dom.js";
import { ifThere } from "../core/replies.js";
import { number, signed } from "../core/words.js";
import { forecastOf } from "./subject.js";

/** A further line of the forecast's chart, with its values by index.
 * @typedef {{line: Line, values: Map<number, number | null | undefined>}} Overlay */

const EFFECT = "effect_";
/** @type {Fields} */
const LABELS = { effect_calendar: "Calendar", effect_holidays: "Holidays" };

/** @type {(subject: Subject) => Row[]} */
const explained = (subject) => forecastOf(subject, { explain: true }).forecast;

/** @type {(subject: Subject) => Overlay[]} */
export function baselineLine(subject) {
  const rows = ifThere(() => explained(subject));
  const line = { field: "baseline", label: "Baseline", look: "baseline" };
  return rows ? [{ line, values: new Map(rows.map((row) => [row.index, row.baseline])) }] : [];
}

/** @type {(subject: Subject) => Child} */
export function whyPart(subject) {
  const rows = explained(subject);
  /** @type {(field: string) => number} */
  const whole = (field) => rows.reduce((sum, row) => sum + (row[field] ?? 0), 0) / (subject.addsUp ? 1 : rows.length);
  const effects = Object.keys(rows[0] ?? {})
    .filter((field) => field.startsWith(EFFECT))
    .map((field, place) => ({ field, label: LABELS[field] ?? field.slice(EFFECT.length), look: hue(place) }));
  const lines = effects.filter(({ field }) => rows.some((row) => row[field]));
  // The parts are rounded as their sum is, so that they can be added by eye.
  const unit = 10 ** Math.min(Math.floor(Math.log10(Math.abs(whole("value")) || 1)) - 2, 0);
  const alike = (/** @type {number} */ size) => number(Math.round(size / unit) * unit);
  const parts = [
    ["Baseline", number(whole("baseline"))],
    ...effects.map(({ field, label }) => [label, signed(whole(field), alike)]),
    [el("strong", {}, "Forecast"), el("strong", {}, number(whole("value")))],
  ];
  return el(
    "div",
    { class: "pair", id: "why" },
    el(
      "div",
      { class: "stack" },
      table("What the forecast is made of", ["Part", subject.addsUp ? "Sum" : "Average"], parts),
      muted("The baseline holds the trend and the usual cycles, on ordinary dates and with all else as it usually is."),
    ),
    lines.length > 0 && chart("What each part adds to the baseline", { rows, steps: subject.series, lines }, "short"),
  );
}
