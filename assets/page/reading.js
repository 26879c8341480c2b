// How a file was read, and the options that read it another way.

import { el, facts, field, form, select } from "./dom.js";
import { count, every, stamp } from "./words.js";

const FREQUENCIES = ["hourly", "daily", "weekly", "monthly", "quarterly", "yearly"];
const FORMATS = { csv: "Text", xlsx: "Workbook", json: "JSON", jsonl: "JSON Lines", prometheus: "Prometheus reply" };

/** Each option's label and, where it has few values, their labels. */
const OPTIONS = {
  value: ["Column to forecast"],
  time: ["Time column"],
  by: ["One series for each"],
  covariates: ["Columns known ahead"],
  frequency: ["Frequency", Object.fromEntries(FREQUENCIES.map((word) => [word, word]))],
  date_format: ["Dates", { dmy: "day first", mdy: "month first", ymd: "year first" }],
  decimal: ["Decimal mark", { point: "point (1.5)", comma: "comma (1,5)" }],
  duplicates: ["Rows with the same time", { sum: "add them up", mean: "average them", last: "keep the last" }],
  gaps: ["Absent rows", { missing: "are unknown", zero: "are zero" }],
  missing: ["Marks of a missing value"],
  timezone: ["Time zone"],
};
const COLUMN_OPTIONS = ["value", "time", "by", "covariates"];

export const optionLabel = (option) => OPTIONS[option]?.[0] ?? option.replaceAll("_", " ");

export function valueLabel(option, value) {
  if (option === "value" && value === "*") return "every column of numbers";
  if (option === "time" && value === "none") return "none: count the rows";
  return OPTIONS[option]?.[1]?.[value] ?? value;
}

export function readingFacts(series) {
  const { read } = series;
  const listed = (names) => names?.join(", ");
  const separator = read.separator && read.separator !== "none" && `${read.separator}-separated`;
  const format = [FORMATS[read.format], read.sheet, separator, read.encoding];
  const dates = OPTIONS.date_format[1][read.date_format];
  return facts([
    ["File", listed(format.filter(Boolean))],
    [
      "Rows",
      `${read.rows.toLocaleString()}${read.skipped_rows ? `, and ${read.skipped_rows} skipped as titles or notes` : ""}`,
    ],
    [
      "Values",
      read.value &&
        `${valueLabel("value", read.value)}${series.unit ? ` (${series.unit})` : ""}${read.decimal === "comma" ? ", with decimal commas" : ""}`,
    ],
    ["Time", listed(read.time) || (!series.start && "none, so rows count as steps")],
    ["Dates", listed([dates, read.timezone].filter(Boolean))],
    ["Span", series.start && `${stamp(series.start)} to ${stamp(series.end)}`],
    ["Frequency", series.frequency && every(series.frequency)],
    ["Working days", listed(series.weekdays)],
    [
      "Series",
      series.keys > 1 && `${series.keys.toLocaleString()}${series.by.length ? `, by ${listed(series.by)}` : ""}`,
    ],
    ["Known ahead", listed(series.covariates)],
    ["Missing", series.missing ? count(series.missing, "point") : "nothing"],
  ]);
}

/** `options` are those given so far. `submit` gets them as changed. */
export function readingForm(options, columns, submit) {
  const control = (name, values) => {
    const given = options[name] ?? "";
    if (!values)
      return el("input", { name, value: given, list: COLUMN_OPTIONS.includes(name) && "columns", autocomplete: "off" });
    return select(name, [["", "automatic"], ...Object.entries({ ...(given && { [given]: given }), ...values })], given);
  };
  const others = Object.fromEntries(Object.entries(options).filter(([name]) => !(name in OPTIONS)));
  return form(
    (fields) => submit({ ...others, ...fields }),
    el(
      "div",
      { class: "fields" },
      Object.entries(OPTIONS).map(([name, [label, values]]) => field(label, control(name, values))),
    ),
    el(
      "datalist",
      { id: "columns" },
      columns.map((value) => el("option", { value })),
    ),
    el("div", { class: "actions" }, el("button", {}, "Read again")),
  );
}
