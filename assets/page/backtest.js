// The backtest against the baselines, in plain words.

import { call, modelPath } from "./api.js";
import { chart } from "./chart.js";
import { card, el } from "./dom.js";
import { count, number, percent, unitOf } from "./words.js";

const BASELINES = {
  naive: "Repeating the last value",
  seasonal_naive: "Repeating the last season",
  linear: "Linear regression",
};

export async function backtestCard(model, frequency, key, signal) {
  const title = "How well it would have done";
  const { metrics, baselines, horizon, rows } = await call("GET", `${modelPath(model.name)}/backtest`, {
    query: { key },
    signal,
  });
  const tested = rows.filter((row) => row.actual != null);
  if (!tested.length)
    return card(title, el("p", { class: "muted" }, "This history is too short to hold any of it back for a test."));

  const others = Object.entries(BASELINES)
    .map(([name, label]) => [label, baselines[name]?.mae])
    .filter(([, mae]) => mae != null);
  others.sort(([, a], [, b]) => a - b);
  const worst = Math.max(metrics.mae, others.at(-1)?.[1] ?? 0);
  const bars = [["This model", metrics.mae], ...others].map(([label, mae], place) => {
    const bar = el("span", { class: place ? "bar" : "bar ours" });
    bar.style.width = `${worst ? (100 * mae) / worst : 0}%`;
    return [el("span", {}, label), bar, el("span", {}, number(mae))];
  });
  const span = count(rows.length, unitOf(frequency));
  const share = metrics.wape == null ? "" : `, or ${percent(metrics.wape / 100)}`;
  return card(
    title,
    el(
      "div",
      { class: "pair" },
      el(
        "div",
        { class: "stack" },
        el(
          "p",
          {},
          `Forecasting the last ${span} unseen, ${horizon} at a time, it was off by `,
          el("strong", {}, number(metrics.mae)),
          ` on average${share}. `,
          others.length > 0 && verdict(metrics.mae, others[0]),
          metrics.coverage_80 != null && ` The 80% range held ${percent(metrics.coverage_80)} of the actual values.`,
        ),
        el("div", { class: "field" }, "Average error; shorter is better"),
        el("div", { class: "bars" }, bars),
      ),
      chart(rows, frequency, "The backtest's forecasts and what happened", "short"),
    ),
  );
}

function verdict(mae, [label, rival]) {
  const best = `the best simple method, ${label.toLowerCase()}.`;
  if (Math.abs(mae - rival) <= 0.02 * rival) return `That is about the same as ${best}`;
  if (mae < rival) return ["That is ", el("strong", {}, `${percent(1 - mae / rival)} less error`), ` than ${best}`];
  return ["That is ", el("strong", {}, `${rival ? `${percent(mae / rival - 1)} ` : ""}more error`), ` than ${best}`];
}
