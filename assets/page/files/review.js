// A file's columns and what will be made of them. Nothing is stored until the user agrees.

import { pathOf } from "../core/api.js";
import { actions, busyWith, button, card, failureOf, field, form, muted, part, warnings } from "../core/controls.js";
import { el } from "../core/dom.js";
import { get, isOutdated, reply } from "../core/replies.js";
import { here, link } from "../core/state.js";
import { stored } from "../core/stored.js";
import { holidaysField } from "./holidays.js";
import { answer, answers } from "./open.js";
import { gapsQuestion, NOT_A_TABLE, refusalCard } from "./questions.js";
import { optionsOf, readingFacts, readingForm } from "./reading.js";
import { guessReading, rolesTable, tryReading } from "./roles.js";
import { createForecast, replaceData } from "./store.js";

const MOST_OFFERS = 3;

/** @type {(title: string) => View} */
export const fileHeader = (title) =>
  el(
    "header",
    { class: "heading" },
    el("h1", {}, title),
    button("‹ Back", () => history.back()),
  );

/** @type {(file: File) => Child} */
export const reviewScreen = (file) => [fileHeader(file.name), part(() => review(file))];

/** @type {(file: File) => Child} */
function review(file) {
  const { file: id, replace, roles, answers: answered } = here();
  /** @type {Model | undefined} */
  const model = replace ? get(pathOf("models", replace)) : undefined;
  const given = model && !answered ? optionsOf(get(pathOf("series", model.series))) : answers();
  const read = roles || model ? tryReading : guessReading;
  const question = `reading of ${id}`;
  const trial = reply(question, (signal) => read(file, given, signal), {
    edition: JSON.stringify([given, roles]),
    isOfFile: true,
  });
  const { series, refusal, preview, hasRivals } = trial;
  const options = roles ? given : trial.options;
  const isBusy = isOutdated(question);
  const open = refusal ? refusalCard(refusal, file, options) : series && gapsQuestion(series, options);
  /** @type {(options: Options) => void} */
  const setRoles = (options) => answer(options, { roles: "set" });
  const eachColumn = { ...options, value: "*", covariates: undefined, past_covariates: undefined };

  return el(
    "div",
    { class: "stack", "aria-busy": `${isBusy}` },
    !model && offers(file, preview),
    open,
    !NOT_A_TABLE.includes(refusal?.code ?? "") &&
      card(
        "columns",
        "Check the columns",
        preview && [
          rolesTable(preview, options, setRoles),
          muted(
            "A series name, such as a product or a shop, tells many series apart. What is known ahead, such as a price, ",
            "can be planned. What is past only, such as the weather, just helps to explain the history. ",
            hasRivals &&
              button("Forecast every column of numbers instead", () => setRoles(eachColumn), { class: "link" }),
          ),
        ],
        series && [readingFacts(series), warnings(series.warnings, "many_gaps", "columns_skipped")],
        readingForm(options, answer),
      ),
    series &&
      !open &&
      (model ? replaceCard(file, options, series, isBusy, model) : createCard(file, options, series, isBusy)),
  );
}

/** Names go into web addresses, so they are of Latin letters. Empty if the file's has none. @type {(file: File) => string} */
const stemOf = ({ name }) =>
  (
    name
      .replace(/(\.[a-z]\w*)+$/i, "")
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .match(/\w+/g) ?? []
  )
    .join("-")
    .slice(0, 60);

/** Next month's file has the same columns, and often nearly the same name. @type {(file: File, preview?: Preview) => Child} */
function offers(file, preview) {
  const { models, series } = stored();
  const columns = preview?.columns.map(({ name }) => name).join("\n");
  /** @type {(name: string) => boolean} */
  const isNamesake = (name) => name.replace(/[\d_.-]/g, "") === stemOf(file).replace(/[\d_.-]/g, "");
  const alike = new Set(series.filter(({ read }) => read.columns.join("\n") === columns).map(({ name }) => name));
  const likely = models
    .filter((model) => alike.has(model.series) || (preview && isNamesake(model.name)))
    .sort((a, b) => Number(isNamesake(b.name)) - Number(isNamesake(a.name)))
    .slice(0, MOST_OFFERS);
  if (!likely.length) return null;
  return card(
    "offers",
    "Is this new data for a forecast that you have?",
    muted(
      "Updating one keeps its settings and addresses, and shows how its last forecast did. Or make a new one below.",
    ),
    actions(
      likely.map(({ name }) => {
        const href = link({ file: here().file, update: name });
        return el("a", { class: `button ${isNamesake(name) ? "primary" : ""}`, href }, `Update ${name}`);
      }),
    ),
  );
}

/** @type {(file: File, options: Options, series: Series, isBusy: boolean) => View} */
function createCard(file, options, series, isBusy) {
  const { models, series: others } = stored();
  const taken = new Set([...models, ...others].map(({ name }) => name));
  const stem = stemOf(file);
  let value = stem;
  for (let nth = 2; taken.has(value); nth++) value = `${stem}-${nth}`;
  const rule = "Latin letters, digits, - and _, since it goes into web addresses";
  const name = { name: "name", value, required: true, pattern: "[\\w.\\-]+", maxlength: 128, title: rule };
  return card(
    "create",
    "Make a new forecast",
    !stem && muted(`Give it a name of ${rule}.`),
    form(
      (fields) => createForecast(file, options, fields),
      el("div", { class: "fields" }, field("Name", el("input", name)), holidaysField(series)),
      failureOf("store"),
      actions(el("button", { class: "primary", disabled: isBusy, ...busyWith("store") }, "Forecast")),
    ),
  );
}

/** @type {(file: File, options: Options, series: Series, isBusy: boolean, model: Model) => View} */
function replaceCard(file, options, series, isBusy, model) {
  const props = { class: "primary", disabled: isBusy, ...busyWith("store") };
  return card(
    "replace",
    `Use this in place of the data of ${model.name}`,
    failureOf("store"),
    actions(button("Replace the data…", () => replaceData(file, options, series, model), props)),
  );
}
