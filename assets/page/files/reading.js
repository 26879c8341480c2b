// How a file was read, and the options that read it another way.

import { actions, facts, field, folded, form, select } from "../core/controls.js";
import { el } from "../core/dom.js";
import { OPTION_LABELS } from "../core/messages.js";
import { count, lasting, listed, oneStep, spanOf } from "../core/words.js";

/** The options of the form, each with its values' labels if it has few. @type {Record<string, Fields | null>} */
const OPTIONS = {
  frequency: {
    hourly: "hour",
    daily: "day",
    weekdays: "working day",
    weekly: "week",
    monthly: "month",
    quarterly: "quarter",
    yearly: "year",
  },
  date_format: { dmy: "day first", mdy: "month first", ymd: "year first" },
  decimal: { point: "point (1.5)", comma: "comma (1,5)" },
  duplicates: {
    sum: "add them up",
    mean: "average them",
    max: "keep the highest",
    min: "keep the lowest",
    last: "keep the last",
  },
  gaps: { zero: "were zero", missing: "are unknown" },
  separator: { comma: "commas", semicolon: "semicolons", tab: "tabs", space: "spaces", none: "nothing" },
  missing: null,
  timezone: null,
  start: null,
  sheet: null,
  header_row: null,
  encoding: null,
};

/** @type {(option: string, value: string) => string} */
export function valueLabel(option, value) {
  if (option === "value" && value === "*") return "every column of numbers";
  if (option === "time" && value === "none") return "none: take the rows in order";
  if (option === "by" && value === "none") return "none: it is one series";
  if (option === "missing" && value !== "none") return `count “${value}” as an empty cell`;
  return OPTIONS[option]?.[value] ?? (option === "frequency" ? oneStep({ frequency: value }) : value);
}

/** The options that read a file as this series was read. @type {(series: Series) => Options} */
export function optionsOf({ read, by, covariates, past_covariates, frequency }) {
  /** @type {(names: string[]) => string[] | undefined} */
  const ifAny = (names) => (names.length ? names : undefined);
  const isLong = read.layout === "long";
  return {
    value: isLong && read.value ? [read.value] : read.layout === "columns" ? "*" : undefined,
    time: isLong ? ifAny(read.time) : undefined,
    by: ifAny(by.filter((name) => read.layout === "wide" || read.columns.includes(name))),
    covariates: ifAny(covariates),
    past_covariates: ifAny(past_covariates),
    frequency: read.snap === "period" ? frequency : undefined,
    duplicates: read.duplicates === "error" ? undefined : read.duplicates,
    date_format: OPTIONS.date_format?.[read.date_format ?? ""] && read.date_format,
    gaps: read.gaps,
    timezone: read.timezone,
    missing: read.missing,
    keep: read.keep,
  };
}

/** @type {(series: Series) => string} */
export const summary = (series) =>
  [series.by.length > 0 && count(series.keys, "series"), lasting(series.length, series), series.start && spanOf(series)]
    .filter(Boolean)
    .join(" · ");

/** @type {(series: Series) => View} */
export function readingFacts(series) {
  const { read } = series;
  const notes = [series.unit && `in ${series.unit}`, read.decimal === "comma" && "with decimal commas"];
  return facts([
    ["Values", [read.value ? valueLabel("value", read.value) : "one column", ...notes].filter(Boolean).join(", ")],
    ["Dates", series.start ? `${spanOf(series)}, every ${oneStep(series)}` : "none, so the rows are taken in order"],
    ["Order", read.date_format !== "ymd" && OPTIONS.date_format?.[read.date_format ?? ""]],
    ["Time zone", read.timezone],
    ["Series", series.by.length > 0 && `${series.keys.toLocaleString()}, one for each ${listed(series.by)}`],
    ["Known ahead", listed(series.covariates)],
    ["Past only", listed(series.past_covariates)],
    ["Not used", listed(read.unused ?? [])],
    ["Sheet", read.sheet],
    ["Pulled by", series.query],
    ["Same date", OPTIONS.duplicates?.[read.duplicates]],
    ["No row", read.gaps === "zero" && "counts as zero"],
    ["Missing", series.missing ? `${series.missing.toLocaleString()} of ${count(series.points, "value")}` : "nothing"],
  ]);
}

/** `submit` gets the options as changed. @type {(options: Options, submit: (options: Options) => void) => View} */
export function readingForm(options, submit) {
  const controls = Object.entries(OPTIONS).map(([name, values]) => {
    const value = `${options[name] ?? ""}`;
    const control = values
      ? select([["", "automatic"], ...Object.entries(values)], value, { name })
      : el("input", { name, value, autocomplete: "off" });
    return field(OPTION_LABELS[name], control);
  });
  const others = Object.fromEntries(Object.entries(options).filter(([name]) => !(name in OPTIONS)));
  return folded(
    "More ways to read it",
    form(
      (fields) => submit({ ...others, ...fields }),
      el("div", { class: "fields" }, controls),
      actions(el("button", {}, "Read again")),
    ),
  );
}
