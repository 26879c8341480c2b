// The model that serves, and the settings that train another.

import { write } from "../core/api.js";
import { actions, busyWith, card, facts, failureOf, field, form, muted, select } from "../core/controls.js";
import { el } from "../core/dom.js";
import { OPTION_LABELS } from "../core/messages.js";
import { act } from "../core/state.js";
import { cycle, lasting, listed, number, percent } from "../core/words.js";
import { holidaysField } from "../files/holidays.js";
import { routeOf } from "./subject.js";

/** @type {Fields} */
const METHODS = {
  automatic: "Automatic",
  network: "Your own network",
  prior: "The pretrained network alone",
  constant: "A constant, as the series is",
  last_value: "The last value, as there are so few",
};
/** @type {Fields} */
const PARTS = {
  prior: "pretrained network",
  own_networks: "trained on this data",
  shared_network: "shared by the map's cells",
};

/** Each option's label, and an example or its values' labels. @typedef {Record<string, [string, string | Fields]>} Controls */
/** @type {Controls} */
const BOUNDS = {
  floor: [OPTION_LABELS.floor, "a number, or none"],
  cap: [OPTION_LABELS.cap, "a number, or none"],
  exclude: [OPTION_LABELS.exclude, "2024-06-29/2024-07-18"],
};
/** @type {Controls} */
const NETWORK = {
  lags: ["Lags", "3, or 1,2,24"],
  hidden: ["Hidden layers", "8, or 16,8"],
  activation: ["Activation", { tanh: "tanh", sigmoid: "sigmoid", relu: "relu" }],
  "trainer.algorithm": [
    "Trainer",
    {
      lm: "Levenberg–Marquardt",
      bayesian: "Bayesian",
      adam: "Adam",
      batch: "Batch gradient descent",
      online: "Online gradient descent",
      genetic: "Genetic",
    },
  ],
  "trainer.epochs": ["Epochs", "automatic"],
};

/** In text, a lone number is a count of lags, so a list of one needs its comma. @type {(value: Options[string]) => string} */
function textOf(value) {
  if (!Array.isArray(value)) return `${value ?? ""}`;
  return value.length === 1 && typeof value[0] === "number" ? `${value},` : value.join(",") || "none";
}

/** @type {(subject: Subject) => View} */
function modelFacts({ model, series }) {
  const parts = model.parts.filter(({ weight }) => weight > 0);
  const network = model.method === "network" ? parts[0] : undefined;
  const isFirstFew = network?.lags.every((lag, place) => lag === place + 1);
  return facts([
    ["Method", METHODS[model.method] ?? model.method],
    ["Blend", parts.length > 1 && listed(parts.map(({ name, weight }) => `${percent(weight)} ${PARTS[name] ?? name}`))],
    ["Horizon", lasting(model.horizon, series)],
    ["Cycles", listed(model.seasonality.map((length) => cycle(length, series))) || "none"],
    ["Lags", network && (isFirstFew ? `the last ${network.lags.length}` : network.lags.join(", "))],
    ["Hidden layers", network && (network.hidden.join(", ") || "none")],
    ["Lowest", model.floor != null && number(model.floor)],
    ["Highest", model.cap != null && number(model.cap)],
    ["Version", `${model.version}`],
  ]);
}

/** @type {(subject: Subject) => View} */
export function settingsCard(subject) {
  const { model, series } = subject;
  const { options } = model;
  /** @type {(controls: Controls) => Child} */
  const fieldsOf = (controls) =>
    Object.entries(controls).map(([name, [label, hint]]) => {
      const value = textOf(options[name]);
      const control =
        typeof hint === "string"
          ? el("input", { name, value, placeholder: hint, autocomplete: "off" })
          : select([["", "automatic"], ...Object.entries(hint)], value, { name });
      return field(label, control);
    });
  // An emptied field must clear its option, and options with no field must stay.
  const others = Object.entries(options).filter(([name]) => !(name in { ...BOUNDS, ...NETWORK, holidays: "" }));
  /** @type {(fields: Fields) => Promise<void>} */
  const train = (fields) =>
    act("train", async () => {
      const body = JSON.stringify({ ...Object.fromEntries(others), ...fields, reset: true });
      await write("POST", routeOf(subject, "train"), { body });
      scrollTo(0, 0);
    });
  const isUnfinished = model.version && ["canceled", "failed"].includes(model.status);
  return card(
    "settings",
    "The model",
    model.version ? modelFacts(subject) : null,
    form(
      train,
      isUnfinished ? muted("The fields hold the settings of the last training, which did not finish.") : null,
      el("div", { class: "fields" }, holidaysField(series, textOf(options.holidays)), fieldsOf(BOUNDS)),
      el(
        "details",
        { open: Object.keys(NETWORK).some((name) => name in options) },
        el("summary", {}, "Design a network of your own"),
        el("div", { class: "fields" }, fieldsOf(NETWORK)),
      ),
      failureOf("train"),
      actions(el("button", { class: "primary", ...busyWith("train") }, "Train"), muted("Empty fields are automatic.")),
    ),
  );
}
