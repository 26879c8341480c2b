// A training as it runs, and the settings that start another.

import { call, modelPath } from "./api.js";
import { sparkline } from "./chart.js";
import { button, card, el, facts, field, fill, form, select } from "./dom.js";
import { percent, unitOf } from "./words.js";

const POLL_MS = 150;
const TRAINERS = {
  lm: "Levenberg–Marquardt",
  bayesian: "Bayesian",
  adam: "Adam",
  batch: "Batch gradient descent",
  online: "Online gradient descent",
  genetic: "Genetic",
};

const METHODS = {
  automatic: "Automatic",
  network: "Your own network",
  prior: "The pretrained network alone",
  constant: "A constant, as the series is",
  last_value: "The last value, as there are so few",
};
const PARTS = {
  prior: "pretrained network",
  own_networks: "trained on this series",
  shared_network: "shared by the map's cells",
};

const STOPS = {
  goal: "at its error goal",
  epochs: "after its last epoch",
  patience: "when it no longer improved",
  converged: "once it converged",
};

const isRunning = (model) => model.status === "queued" || model.status === "training";

/** On a logarithmic scale, where the later epochs still show. */
function lossCurve(losses, fewest) {
  const logs = (losses ?? []).filter((loss) => loss > 0).map(Math.log);
  return logs.length >= fewest && el("div", { class: "field" }, "Training loss, log scale", sparkline(logs));
}

/** Shows progress in `box`, and resolves to the model once its training has ended. */
export async function followTraining(model, box, signal) {
  if (!isRunning(model)) return model;
  const path = modelPath(model.name);
  const [heading, curve] = [el("h2"), el("div")];
  const bar = el("progress", { "aria-label": "Training" });
  const cancel = button("Cancel", () => call("POST", `${path}/cancel`).catch((error) => fill(curve, error.message)));
  fill(
    box,
    el("section", { class: "card", id: "training" }, el("div", { class: "heading" }, heading, cancel), bar, curve),
  );
  try {
    for (let pause = 10; isRunning(model); pause = Math.min(2 * pause, POLL_MS)) {
      heading.textContent =
        model.status === "queued" ? "Waiting for its turn" : `Training, ${Math.floor(100 * model.progress)}% done`;
      bar.value = model.progress;
      fill(curve, lossCurve(model.live_loss, 2));
      await new Promise((resolve) => setTimeout(resolve, pause));
      model = await call("GET", path, { signal });
    }
  } finally {
    fill(box);
  }
  return model;
}

/** A form whose fields replace the options called `names`, and leave the model's others as they are. */
function trainingForm({ options }, names, train, ...children) {
  const others = Object.fromEntries(Object.entries(options).filter(([name]) => !names.includes(name)));
  return form((fields) => train({ ...others, ...fields }), children);
}

export function horizonForm(model, frequency, train) {
  const input = el("input", {
    name: "horizon",
    type: "number",
    min: 1,
    value: model.options.horizon ?? model.horizon,
  });
  return trainingForm(
    model,
    ["horizon"],
    train,
    el("div", { class: "horizon" }, el("label", {}, input, `${unitOf(frequency)}s ahead`), el("button", {}, "Update")),
  );
}

export function settingsCard(model, train) {
  const { options } = model;
  // In text, a lone number is a count of lags, and a list of one needs its comma.
  const text = (value) =>
    Array.isArray(value) ? (value.length === 1 ? `${value},` : value.join(",") || "none") : value;
  const input = (name, placeholder) =>
    el("input", { name, placeholder, value: text(options[name]), autocomplete: "off" });
  const automatic = ["", "automatic"];
  const controls = {
    lags: ["Lags", input("lags", "3, or 1,2,24")],
    hidden: ["Hidden layers", input("hidden", "8, or 16,8")],
    activation: [
      "Activation",
      select("activation", [automatic, ...["tanh", "sigmoid", "relu"].map((name) => [name, name])], options.activation),
    ],
    "trainer.algorithm": [
      "Trainer",
      select("trainer.algorithm", [automatic, ...Object.entries(TRAINERS)], options["trainer.algorithm"]),
    ],
    "trainer.epochs": ["Epochs", input("trainer.epochs", "automatic")],
    floor: ["Floor", input("floor", "a number, or none")],
    cap: ["Cap", input("cap", "a number, or none")],
  };
  const names = Object.keys(controls);
  return card(
    "The model",
    model.version && [modelFacts(model), lossCurve(model.loss_curve, 5)],
    el(
      "details",
      { open: !model.version || names.some((name) => name in options) },
      el("summary", {}, "Design the network, or bound the forecast"),
      trainingForm(
        model,
        names,
        train,
        el(
          "div",
          { class: "fields" },
          Object.values(controls).map(([label, control]) => field(label, control)),
        ),
        el(
          "div",
          { class: "actions" },
          el("button", { class: "primary" }, "Train"),
          el("span", { class: "muted" }, "Empty fields are automatic."),
        ),
      ),
    ),
  );
}

function modelFacts(model) {
  const part = ({ name, weight }) => `${percent(weight)} ${PARTS[name] ?? name}`;
  const network = model.parts.find(({ recursive, weight }) => recursive && weight > 0);
  const isFirstFew = network?.lags.every((lag, place) => lag === place + 1);
  return facts([
    ["Method", METHODS[model.method] ?? model.method],
    [
      "Blend",
      model.parts.length > 1 &&
        model.parts
          .filter(({ weight }) => weight > 0)
          .map(part)
          .join(", "),
    ],
    ["Seasons", model.seasonality.map((period) => `${period} steps`).join(", ") || "none"],
    ["Lags", network && (isFirstFew ? `the last ${network.lags.length}` : network.lags.join(", "))],
    ["Hidden layers", network && (network.hidden.join(", ") || "none")],
    ["Stopped", STOPS[model.stop_reason]],
    ["Version", String(model.version)],
  ]);
}
