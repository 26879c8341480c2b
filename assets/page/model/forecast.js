// The forecast in figures and as a chart.

import { ACTUAL, chart, FORECAST } from "../chart/chart.js";
import { card, heading, notice, part, toggles, warnings } from "../core/controls.js";
import { el } from "../core/dom.js";
import { ifThere } from "../core/replies.js";
import { amend, here } from "../core/state.js";
import { figure, lasting, number, percent, range, signed, when } from "../core/words.js";
import { incidentMarks } from "./incidents.js";
import { missingPlan, planLines } from "./plans.js";
import { forecastOf, measured, rowsAhead } from "./subject.js";
import { baselineLine, whyPart } from "./why.js";

/** @type {(subject: Subject) => View} */
export function forecastCard(subject) {
  const { span = "", why = "" } = here();
  const length = ifThere(() => rowsAhead(forecastOf(subject)).length);
  const title = `${subject.isOverview ? "Total" : "Forecast"}${length ? ` for the next ${lasting(length, subject.series)}` : ""}`;
  const controls = [
    toggles("Explanation", [["why", "Show why"]], why, () => amend({ why: why ? undefined : "why" })),
    toggles(
      "History",
      [
        ["", "Recent"],
        ["long", "Longer"],
      ],
      span,
      (span) => amend({ span }),
    ),
  ];
  return card(
    "forecast",
    heading(title, controls),
    part(
      () => picture(subject, title),
      ({ code }) => code === "incomplete_future" && !subject.horizon && missingPlan(subject),
    ),
    why && length ? part(() => whyPart(subject)) : null,
  );
}

/** @type {(subject: Subject, title: string) => Child} */
function picture(subject, title) {
  const { span, why } = here();
  const reply = forecastOf(subject);
  const ahead = rowsAhead(reply);
  const told = warnings([...subject.model.warnings, ...reply.warnings], "partial_period", "sum_of_means");
  if (!ahead.length) return [notice("There is nothing to forecast here."), told];

  const further = [...planLines(subject), ...(why ? baselineLine(subject) : [])];
  const recent = Math.max((innerWidth < 600 ? 3 : 5) * ahead.length, 48);
  const rows = (span ? reply.forecast : reply.forecast.slice(-recent)).map((row) => {
    const more = further.map(({ line, values }) => [line.field, values.get(row.index)]);
    return /** @type {Row} */ ({ ...row, ...Object.fromEntries(more) });
  });
  const lines = [ACTUAL, FORECAST, ...further.map(({ line }) => line)];
  return [
    tiles(subject, reply),
    told,
    chart(title, { rows, steps: subject.series, lines, marks: incidentMarks(subject) }),
  ];
}

/** @type {(subject: Subject, reply: Forecast) => View} */
function tiles(subject, reply) {
  const { series, addsUp } = subject;
  const ahead = rowsAhead(reply);
  const whole = measured(subject, reply.totals[0], ahead.length);
  const before = reply.forecast.slice(-2 * ahead.length, -ahead.length).flatMap(({ actual }) => actual ?? []);
  const past = before.reduce((sum, actual) => sum + actual, 0) / (addsUp ? 1 : ahead.length);
  /** @type {(label: string, row: Numbers) => View} */
  const tile = (label, row) => el("li", {}, label, el("strong", {}, figure(row)), `80% range ${range(row, 80)}`);
  const span = lasting(ahead.length, series);
  const difference = Number(whole.value) - past;
  return el(
    "ul",
    { class: "tiles" },
    ahead.length > 1 && tile(`${addsUp ? "Sum" : "Average"} of ${span}`, whole),
    tile(when(ahead[0], series), ahead[0]),
    before.length === ahead.length &&
      !ahead.some((row) => row.partial) &&
      el(
        "li",
        {},
        `Against the last ${span}`,
        el("strong", {}, addsUp && past > 0 ? signed(difference / past, percent) : signed(difference)),
        `which ${addsUp ? "came to" : "averaged"} ${number(past, Math.abs(difference))}`,
      ),
  );
}
