// A series that has no model.

import { ACTUAL, chart } from "../chart/chart.js";
import { pathOf } from "../core/api.js";
import { actions, busyWith, card, failureOf, field, form, muted, part, warnings } from "../core/controls.js";
import { el } from "../core/dom.js";
import { get } from "../core/replies.js";
import { act } from "../core/state.js";
import { seriesNamed } from "../core/stored.js";
import { holidaysField } from "../files/holidays.js";
import { readingFacts, summary } from "../files/reading.js";
import { createModel } from "../files/store.js";
import { deleteButton, header } from "./header.js";

const SHOWN = 1000;

/** @type {(series: Series) => Child} */
function history(series) {
  const path = `${pathOf("series", series.name)}/points`;
  /** @type {(query: Options) => Point[]} */
  const read = (query) => /** @type {{points: Point[]}} */ (get(path, query, { edition: `${series.points}` })).points;
  const key = series.by.length ? read({ limit: 1 })[0]?.key : undefined;
  const rows = read({ key, last: SHOWN }).map(({ index, timestamp, value }) => ({ index, timestamp, actual: value }));
  if (!rows.length) return muted("It has no values yet.");
  const spec = { rows: /** @type {Row[]} */ (rows), steps: series, lines: [{ ...ACTUAL, label: key ?? ACTUAL.label }] };
  return chart("The history", spec, "short");
}

/** @type {(name: string) => Child} */
export function seriesScreen(name) {
  const series = seriesNamed(name);
  return [
    header(
      name,
      summary(series),
      deleteButton(name, muted("Its values go for good."), () => [pathOf("series", name)]),
    ),
    card(
      "create",
      "Forecast this data",
      form(
        (fields) => act("store", async () => ({ place: await createModel(name, fields.name, fields.holidays) })),
        el(
          "div",
          { class: "fields" },
          field("Name", el("input", { name: "name", value: name, required: true })),
          holidaysField(series),
        ),
        failureOf("store"),
        actions(el("button", { class: "primary", ...busyWith("store") }, "Forecast")),
      ),
    ),
    card(
      "data",
      "The data",
      part(() => history(series)),
      readingFacts(series),
      warnings(series.warnings),
    ),
  ];
}
