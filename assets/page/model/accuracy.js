// How the last forecast did, and how the model would have done in the past, in plain words.

import { ACTUAL, chart, FORECAST } from "../chart/chart.js";
import { card, muted, part } from "../core/controls.js";
import { el } from "../core/dom.js";
import { ifThere } from "../core/replies.js";
import { here, link } from "../core/state.js";
import { between, count, lasting, number, percent } from "../core/words.js";
import { report } from "./subject.js";

/** `rows` are those of `key`, which stands for all where all are scored.
 * @typedef {Scores & {key?: string}} Test */

const RULES = {
  naive: "Repeating the last value",
  seasonal_naive: "Repeating the last season",
  linear: "Linear regression",
};

/** Null if nothing could be scored. @type {(subject: Subject, route: "backtest" | "scorecard") => Test | null} */
function test(subject, route) {
  const { series, isOverview } = subject;
  // The rows of all the series would be many, so the scores are asked for with none, and the largest gives the dates.
  const noRows = { from: series.start ? "2999-01-01" : series.length + 1 };
  /** @type {Scores & {keys?: {key: string, metrics: Metrics}[]}} */
  const scores = report(subject, route, isOverview ? noRows : { key: subject.key });
  if (scores.metrics.mae == null) return null;
  if (!isOverview) return scores;
  /** @type {(one: {metrics: Metrics}) => number} */
  const size = ({ metrics }) => (metrics.wape ? Number(metrics.mae) / metrics.wape : 0);
  const key = scores.keys
    ?.filter(({ metrics }) => metrics.mae != null)
    .reduce((a, b) => (size(b) > size(a) ? b : a)).key;
  return { ...scores, key, rows: /** @type {Scores} */ (report(subject, route, { key })).rows };
}

/** The simple rules and their errors, the best first. @type {(test: Test) => [string, number][]} */
const rivals = ({ baselines }) =>
  Object.entries(RULES)
    .filter(([name]) => baselines[name]?.mae != null)
    .map(([name, label]) => /** @type {[string, number]} */ ([label, baselines[name].mae]))
    .sort(([, a], [, b]) => a - b);

/** @type {(mae: number, rival: [string, number]) => Child} */
function comparison(mae, [label, rival]) {
  const best = `the best simple rule, ${label.toLowerCase()}.`;
  if (Math.abs(mae - rival) <= 0.02 * rival) return ` That is about the same as ${best}`;
  const amount = `${rival ? percent(Math.abs(mae / rival - 1)) : ""} ${mae < rival ? "less" : "more"} error`;
  return [" That is ", el("strong", {}, amount.trim()), ` than ${best}`];
}

/** @type {(subject: Subject, test: Test, isBacktest: boolean) => Child} */
function verdict({ series, isOverview, addsUp }, test, isBacktest) {
  const { metrics, horizon } = test;
  const rows = test.rows.filter((row) => row.actual != null);
  const dates = rows.length ? between(rows[0], rows[rows.length - 1], series) : "the past";
  const lead = isBacktest
    ? `Tested on ${dates}, ${lasting(horizon, series)} at a time, ${isOverview ? "a series" : "it"} was off by `
    : `Against what happened, ${dates}, the last forecast${isOverview ? " of a series" : ""} was off by `;
  const off = addsUp && metrics.wape != null ? percent(metrics.wape / 100) : number(metrics.mae);
  const [best] = rivals(test);
  return [lead, el("strong", {}, off), " on average.", best && comparison(Number(metrics.mae), best)];
}

const TOO_SHORT = "This history is too short to hold any of it back for a test.";

/** @type {(subject: Subject) => View} */
export function verdictCard(subject) {
  const last = ifThere(() => test(subject, "scorecard"));
  const more = el("a", { href: link({ ...here(), tab: "accuracy" }) }, "See the test");
  const past = () => {
    const found = test(subject, "backtest");
    if (!found) return muted(TOO_SHORT);
    /** @type {KeyList | false | undefined} */
    const worse =
      subject.isOverview && ifThere(() => report(subject, "keys", { flag: "worse_than_baseline", limit: 1 }));
    const exceptions =
      worse &&
      worse.count > 0 &&
      ` A simple rule did better on ${worse.count.toLocaleString()} of ${count(subject.series.keys, "series")}.`;
    return el("p", {}, verdict(subject, found, true), exceptions, " ", more);
  };
  return card("verdict", "How far to trust it", last && el("p", {}, verdict(subject, last, false)), part(past));
}

/** @type {(subject: Subject, test: Test, isBacktest: boolean) => View} */
function details(subject, test, isBacktest) {
  const { mae, bias, coverage_80 } = test.metrics;
  /** @type {[string, number][]} */
  const errors = [["This model", Number(mae)], ...rivals(test)];
  const worst = Math.max(...errors.map(([, error]) => error));
  const bars = errors.map(([label, error], place) => [
    el("span", {}, label),
    el("span", { class: place ? "bar" : "bar ours", style: { width: `${worst ? (100 * error) / worst : 0}%` } }),
    el("span", {}, number(error)),
  ]);
  const lines = [{ ...ACTUAL, label: test.key ? `Actual, for ${test.key}` : ACTUAL.label }, FORECAST];
  return el(
    "div",
    { class: "pair" },
    el(
      "div",
      { class: "stack" },
      el(
        "p",
        {},
        verdict(subject, test, isBacktest),
        subject.addsUp &&
          bias != null &&
          ` In sum it was ${percent(Math.abs(bias) / 100)} too ${bias > 0 ? "high" : "low"}.`,
        coverage_80 != null && ` The 80% range held ${percent(coverage_80)} of the actual values.`,
      ),
      el("div", { class: "field" }, "Average error; shorter is better"),
      el("div", { class: "bars" }, bars),
    ),
    chart("Forecasts and what happened", { rows: test.rows, steps: subject.series, lines }, "short"),
  );
}

/** @type {(subject: Subject) => Child} */
export function accuracyCards(subject) {
  const notYet = muted("Add data for the dates that were forecast, and this shows how close the forecast came.");
  /** @type {(route: "backtest" | "scorecard", otherwise: View) => Child} */
  const shown = (route, otherwise) =>
    part(
      () => {
        const found = test(subject, route);
        return found ? details(subject, found, route === "backtest") : otherwise;
      },
      ({ code }) => ["no_forecast_kept", "unknown_key"].includes(code) && otherwise,
    );
  return [
    card("scorecard", "How the last forecast did", shown("scorecard", notYet)),
    card("backtest", "How it would have done before", shown("backtest", muted(TOO_SHORT))),
  ];
}
