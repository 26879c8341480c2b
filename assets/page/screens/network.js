// A network that was trained on a table, and a row to try it on.

import { json, pathOf } from "../core/api.js";
import { actions, card, facts, field, form, muted, part, warnings } from "../core/controls.js";
import { el } from "../core/dom.js";
import { reply } from "../core/replies.js";
import { amend, here, parsed } from "../core/state.js";
import { trained } from "../core/stored.js";
import { count, listed, number, percent } from "../core/words.js";
import { deleteButton, header } from "./header.js";
import { trainingState } from "./training.js";

/** @typedef {{value: string | number | boolean, scores?: Record<string, number>, warnings?: Warning[]}} Prediction */

/** @type {(network: Network, row: string) => Child} */
function prediction({ name, target, version }, row) {
  const [path, body] = [`${pathOf("networks", name)}/predict`, `{"rows": [${row}]}`];
  /** @type {{predictions: Prediction[]}} */
  const { predictions } = reply(path + body, (signal) => json("POST", path, { body, signal }), {
    edition: `${version}`,
  });
  const [{ value, scores, warnings: doubts = [] }] = predictions;
  const said = typeof value === "number" && !scores ? number(value) : `${value}`;
  const certainty = scores && `${percent(Math.max(...Object.values(scores)))} likely`;
  return [el("ul", { class: "tiles" }, el("li", {}, target, el("strong", {}, said), certainty)), warnings(doubts)];
}

/** @type {(network: Network) => Child} */
function results(network) {
  const { report, features, target, hidden } = network;
  const { accuracy, mae, r_squared } = report.scores;
  const { row } = here();
  /** @type {Fields} */
  const tried = parsed("row", {});
  return [
    card(
      "network",
      "The network",
      facts([
        ["Predicts", target],
        ["From", listed(features)],
        ["Hidden layers", hidden.join(", ") || "none"],
        ["Learned from", count(report.training_rows, "row")],
        ["Tested on", report.held_out_rows ? count(report.held_out_rows, "other row") : "the same rows"],
        ["Right", accuracy != null && percent(accuracy)],
        ["Average error", mae != null && number(mae)],
        ["Variation explained", r_squared != null && percent(r_squared)],
      ]),
      warnings(network.warnings),
    ),
    card(
      "predict",
      "Try a row",
      form(
        (fields) =>
          amend({ row: JSON.stringify(Object.fromEntries(features.map((name) => [name, fields[name] ?? null]))) }),
        el(
          "div",
          { class: "fields" },
          features.map((name) => field(name, el("input", { name, value: tried[name] }))),
        ),
        actions(el("button", { class: "primary" }, "Predict")),
      ),
      row && part(() => prediction(network, JSON.stringify(tried))),
    ),
  ];
}

/** @type {(name: string) => Child} */
export function networkScreen(name) {
  /** @type {Network} */
  const network = trained("networks", name);
  const remove = deleteButton(name, muted("The network and its table go for good."), () => [pathOf("networks", name)]);
  return [
    header(name, "A network on a table", remove),
    trainingState("networks", network),
    network.version ? results(network) : null,
  ];
}
