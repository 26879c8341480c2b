// Other values for the columns that are known ahead, compared with the stored plan and stored in its place.

import { hue } from "../chart/chart.js";
import { json, pathOf, wholeList, write } from "../core/api.js";
import {
  actions,
  busyWith,
  button,
  card,
  failureOf,
  field,
  filePicker,
  folded,
  form,
  muted,
  notice,
  part,
  select,
  table,
  warnings,
} from "../core/controls.js";
import { ask } from "../core/dialog.js";
import { el } from "../core/dom.js";
import { get, ifThere } from "../core/replies.js";
import { act, amend, parsed } from "../core/state.js";
import { between, count, figure, lasting, listed, percent, range, signed, when } from "../core/words.js";
import { openFile } from "../files/open.js";
import { forecastOf, measured, routeOf, rowsAhead, scenario } from "./subject.js";

/** A column's usual value is the commonest among this many of the latest. */
const RECENT = 28;

/** @type {() => Plan[]} */
const plans = () => parsed("plans", []);

/** @type {(plans: Plan[]) => void} */
const setPlans = (plans) => amend({ plans: plans.length ? JSON.stringify(plans) : undefined });

/** Each series has indexes of its own, so a plan goes by dates where there are any. @type {(row: Moment) => number} */
const timeOf = ({ index, timestamp }) => (timestamp ? Date.parse(timestamp) : index);

/** @type {(plan: Plan, ahead: Row[]) => Row[]} */
const covered = ({ from, to }, ahead) => ahead.filter((row) => from <= timeOf(row) && timeOf(row) <= to);

/** @type {(row: Moment) => Options} */
const dateOf = ({ index, timestamp }) => (timestamp ? { timestamp } : { index });

/** With no key, a row is for every series. @type {(plan: Plan, ahead: Row[], key?: string) => Options[]} */
const rowsOf = (plan, ahead, key) =>
  covered(plan, ahead).map((row) => ({
    ...plan.values,
    key,
    ...dateOf(row),
  }));

/** @type {(subject: Subject, plan: Plan) => Forecast} */
function outcome(subject, plan) {
  const ahead = rowsAhead(forecastOf(subject));
  return covered(plan, ahead).length
    ? scenario(subject, ahead.length, rowsOf(plan, ahead, subject.key))
    : forecastOf(subject);
}

/** @type {(subject: Subject) => import("./why.js").Overlay[]} */
export const planLines = (subject) =>
  plans().flatMap((plan, place) => {
    const rows = ifThere(() => outcome(subject, plan))?.forecast;
    const line = { field: `plan_${place}`, label: `Plan ${place + 1}`, look: hue(place) };
    return rows ? { line, values: new Map(rows.map((row) => [row.index, row.value])) } : [];
  });

/** @type {(subject: Subject) => string} */
const whose = ({ key, isOverview, series, model }) =>
  isOverview ? `all ${count(series.keys, "series")}` : (key ?? model.name);

/** @type {(subject: Subject, rows: Options[]) => Promise<unknown>} */
const store = ({ series }, rows) =>
  write("POST", `${pathOf("series", series.name)}/points`, { body: JSON.stringify({ rows }) });

/** @type {(subject: Subject, plan: Plan, ahead: Row[], said: string) => Promise<void>} */
const adopt = (subject, plan, ahead, said) =>
  act("plan", async () => {
    const body = el(
      "p",
      {},
      `${said}, for ${whose(subject)}. This replaces what was planned then, for all who use the forecast.`,
    );
    if (!(await ask({ title: "Make this the stored plan?", body, answers: [["store", "Store the plan"]] }))) return;
    /** @type {{key?: string, flags?: string[]}[]} */
    const keys = subject.isOverview ? await wholeList(routeOf(subject, "keys"), "keys") : [subject];
    const going = keys.filter(({ flags }) => !flags?.includes("ended") && !flags?.includes("failed"));
    await store(
      subject,
      going.flatMap(({ key }) => rowsOf(plan, ahead, key)),
    );
    setPlans(plans().filter((other) => JSON.stringify(other) !== JSON.stringify(plan)));
    return { news: ["The plan was stored."] };
  });

/** @type {(subject: Subject, reply: Forecast, base?: Numbers) => Child} */
function result(subject, reply, base) {
  const total = measured(subject, reply.totals[0], rowsAhead(reply).length);
  const difference = Number(total.value) - Number(base?.value);
  const share = base?.value ? ` (${signed(difference / Math.abs(base.value), percent)})` : "";
  return el(
    "p",
    { class: "result" },
    el("strong", {}, figure(total)),
    el("span", { class: "muted" }, base ? signed(difference) + share : `80% range ${range(total, 80)}`),
  );
}

/** @type {(subject: Subject, ahead: Row[]) => View} */
function storedPlan({ series, key }, ahead) {
  // A series that stopped before the others has steps to pass before the forecast begins.
  const query = { key, last: 1, ahead: series.length + ahead.length };
  /** @type {{points: Point[]}} */
  const { points } = get(`${pathOf("series", series.name)}/points`, query);
  const rows = points
    .filter((point) => timeOf(ahead[0]) <= timeOf(point) && timeOf(point) <= timeOf(ahead[ahead.length - 1]))
    .map((point) => [when(point, series), ...series.covariates.map((name) => `${point.covariates?.[name] ?? "–"}`)]);
  return table("The stored plan", ["When", ...series.covariates], rows);
}

/** @type {(subject: Subject) => Child} */
export function plansCard(subject) {
  const { series } = subject;
  const stored = series.covariates.length > 0 && ifThere(() => forecastOf(subject));
  const ahead = stored ? rowsAhead(stored) : [];
  if (!stored || !ahead.length) return null;
  const base = measured(subject, stored.totals[0], ahead.length);
  const known = new Set(stored.warnings.map(({ message }) => message));

  const compared = plans().map((plan, place) => {
    const rows = covered(plan, ahead);
    const values = listed(Object.entries(plan.values).map(([name, value]) => `${name} ${value}`));
    const said = `${values}, ${rows.length ? between(rows[0], rows[rows.length - 1], series) : "outside these dates"}`;
    const reply = ifThere(() => outcome(subject, plan));
    return el(
      "li",
      { class: hue(place) },
      el("p", {}, el("strong", {}, `Plan ${place + 1}`), said),
      part(() => result(subject, outcome(subject, plan), base)),
      actions(
        reply && rows.length > 0 && button("Store", () => adopt(subject, plan, ahead, said), busyWith("plan")),
        button("Remove", () => setPlans(plans().toSpliced(place, 1))),
      ),
      reply && warnings(reply.warnings.filter(({ message }) => !known.has(message))),
    );
  });

  /** @type {Labels} */
  const dates = ahead.map((row) => [`${timeOf(row)}`, when(row, series)]);
  /** @type {(fields: Fields) => Promise<void>} */
  const add = (fields) =>
    act("plan", async () => {
      const given = series.covariates.flatMap((name, place) => (fields[place] ? [[name, fields[place].trim()]] : []));
      if (!given.length) throw new Error(`Give a value for at least one of ${listed(series.covariates)}.`);
      const [from, to] = [Number(fields.from), Number(fields.to)].sort((a, b) => a - b);
      setPlans([...plans(), { from, to, values: Object.fromEntries(given) }]);
    });
  return card(
    "plans",
    `Try another plan for ${whose(subject)}`,
    form(
      add,
      el(
        "div",
        { class: "fields" },
        series.covariates.map((label, name) =>
          field(label, el("input", { name, placeholder: "as planned", autocomplete: "off" })),
        ),
        field("From", select(dates, dates[0][0], { name: "from" })),
        field("To", select(dates, dates[dates.length - 1][0], { name: "to" })),
        el("button", {}, "Compare"),
      ),
    ),
    failureOf("plan"),
    !subject.isOverview &&
      folded(
        "See the stored plan",
        part(() => storedPlan(subject, ahead)),
      ),
    compared.length > 0 &&
      el(
        "ul",
        { class: "plans" },
        el(
          "li",
          { class: "forecast" },
          el("p", {}, el("strong", {}, "Stored plan"), lasting(ahead.length, series)),
          result(subject, stored),
        ),
        compared,
      ),
  );
}

/** @type {(values: (string | number | null | undefined)[]) => string | number | null} */
function commonest(values) {
  const often = (/** @type {unknown} */ value) => values.filter((other) => other === value).length;
  return values.reduce((best, value) => (often(value) >= often(best) ? value : best)) ?? null;
}

/** @type {(subject: Subject) => Promise<void>} */
const planAsUsual = (subject) =>
  act("plan", async () => {
    const { model, series, key } = subject;
    /** @type {Point[]} */
    const recent = await wholeList(`${pathOf("series", series.name)}/points`, "points", {
      query: { key, last: RECENT },
    });
    const usual = new Map(
      [...Map.groupBy(recent, (point) => point.key)].map(([key, points]) => {
        const values = series.covariates.map((name) => [
          name,
          commonest(points.map((point) => point.covariates?.[name])),
        ]);
        return [key, { ...Object.fromEntries(values), key }];
      }),
    );
    // Rows with no date begin where the forecast does, and its reply says which dates those are.
    const future = [...usual.values()].flatMap((row) => Array(model.horizon).fill(row));
    /** @type {Forecast} */
    const { forecast } = await json("POST", routeOf(subject, "forecast"), {
      query: { key },
      body: JSON.stringify({ future }),
    });
    await store(
      subject,
      forecast.map((row) => ({ ...usual.get(row.key), ...dateOf(row) })),
    );
    return {
      news: [`The usual values were stored as the plan for ${lasting(model.horizon, series)}.`],
    };
  });

/** In place of a forecast whose columns known ahead have no values ahead. @type {(subject: Subject) => Child} */
export const missingPlan = (subject) => [
  notice(
    `The forecast needs a plan for ${listed(subject.series.covariates)}, and the data has none for the dates ahead.`,
  ),
  muted(
    "Start from their most common recent values, and then try others. Or add a file with a row for each date ahead.",
  ),
  failureOf("plan"),
  actions(
    button("Plan the usual values", () => planAsUsual(subject), { class: "primary", ...busyWith("plan") }),
    filePicker("Add a plan from a file", openFile),
  ),
];
