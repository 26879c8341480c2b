// The forecast's numbers, by period and by group.

import { button, card, field, heading, muted, part, select, table, withValue } from "../core/controls.js";
import { el } from "../core/dom.js";
import { ifThere } from "../core/replies.js";
import { amend, here } from "../core/state.js";
import { figure, oneStep, range, stepOf, when } from "../core/words.js";
import { download } from "./share.js";
import { forecastOf, rowsAhead, scope } from "./subject.js";

/** The days of each period, at its longest. */
const PERIODS = { day: 1, week: 7, month: 31, quarter: 92, year: 366 };
const MOST = { rows: 400, columns: 60 };
const EACH_STEP = "step";

/** @type {(subject: Subject) => Child} */
export function totalsCard(subject) {
  const { series, isOverview, addsUp } = subject;
  const length = ifThere(() => rowsAhead(forecastOf(subject)).length);
  const stepDays = series.start ? stepOf(series).seconds / 86_400 : Infinity;
  const longer = Object.entries(PERIODS).filter(([, days]) => days > 1.1 * stepDays);
  // A table of many groups is read best with a few periods.
  const few = longer.find(([, days]) => (subject.model.horizon * stepDays) / days <= 13)?.[0];
  const suited = isOverview && subject.model.horizon > 13 && few ? few : EACH_STEP;
  const { per = suited, group = series.by.length > 1 ? series.by[0] : "none" } = here();
  /** @type {Options} */
  const query = {
    per: per === EACH_STEP ? undefined : per,
    aggregate: per === EACH_STEP || addsUp ? undefined : "mean",
    ...(isOverview && { group: group === "none" ? group : [group] }),
  };
  /** @type {(label: string, name: string, options: string[][], value: string) => View} */
  const choice = (label, name, options, value) =>
    field(
      label,
      select(/** @type {Labels} */ (options), value, {
        name,
        onchange: withValue((value) => amend({ [name]: value })),
      }),
    );
  const periods = [
    [EACH_STEP, oneStep(series)],
    ...longer.map(([name]) => [name, name]),
    ["horizon", "whole forecast"],
  ];
  if (!length) return null;
  return card(
    "totals",
    heading(
      isOverview ? "Totals by group and period" : "The numbers",
      button("Download this table", () => download(subject, { ...scope(subject), ...query }, "xlsx", "table")),
    ),
    el(
      "div",
      { class: "fields" },
      isOverview && choice("Group by", "group", [["none", "nothing"], ...series.by.map((name) => [name, name])], group),
      choice("Period", "per", periods, per),
      choice(
        "Show",
        "measure",
        [
          ["sum", "sums"],
          ["mean", "averages"],
        ],
        addsUp ? "sum" : "mean",
      ),
    ),
    part(() => numbers(forecastOf(subject, query), per, isOverview && group !== "none" ? group : undefined)),
  );
}

/** @type {(reply: Forecast, per: string, group?: string) => Child} */
function numbers(reply, per, group) {
  const rows = reply.forecast;
  /** @type {(row: Row) => string} */
  const period = (row) => `${{ horizon: "From ", week: "Week of " }[per] ?? ""}${when(row, reply)}`;
  /** @type {(row?: Row) => string} */
  const cell = (row) => (row ? figure(row) + (row.partial ? "*" : "") : "–");
  const groups = [...Map.groupBy(rows, (row) => row.key)];
  const periods = [...new Map(rows.map((row) => [row.index, row])).values()].sort((a, b) => a.index - b.index);
  const columns = periods.slice(0, MOST.columns);
  const shown = group
    ? table(
        "Totals",
        [group, ...columns.map(period)],
        groups
          .slice(0, MOST.rows)
          .map(([key, own]) => [key, ...columns.map(({ index }) => cell(own.find((row) => row.index === index)))]),
      )
    : table(
        "The forecast",
        ["When", "Forecast", "80% range", "95% range"],
        rows.slice(0, MOST.rows).map((row) => [period(row), cell(row), range(row, 80), range(row, 95)]),
      );
  const isCut = group ? groups.length > MOST.rows || periods.length > MOST.columns : rows.length > MOST.rows;
  const notes = [
    rows.some((row) => row.partial) && "* Only a part of this period, or of its series, is forecast. ",
    rows.some((row) => row.so_far != null) && "A period that has begun includes its actual values. ",
    isCut && "The download has the rest.",
  ];
  return [shown, notes.some(Boolean) && muted(notes)];
}
