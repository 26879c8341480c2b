// A model: for all its series at once, or for one of them.

import { pathOf } from "../core/api.js";
import { actions, button, card, failureOf, filePicker, muted, part, problem, warnings } from "../core/controls.js";
import { el } from "../core/dom.js";
import { ifThere } from "../core/replies.js";
import { amend, go, here, hold, link, state } from "../core/state.js";
import { isRunning, seriesNamed, stored, trained } from "../core/stored.js";
import { openFile } from "../files/open.js";
import { readingFacts, summary } from "../files/reading.js";
import { accuracyCards, verdictCard } from "../model/accuracy.js";
import { forecastCard } from "../model/forecast.js";
import { horizonForm } from "../model/horizon.js";
import { incidentsCard } from "../model/incidents.js";
import { hasNoSuchKey, keyBar, keysCard } from "../model/keys.js";
import { plansCard } from "../model/plans.js";
import { settingsCard } from "../model/settings.js";
import { downloadButton, shareCard } from "../model/share.js";
import { subjectOf } from "../model/subject.js";
import { totalsCard } from "../model/totals.js";
import { deleteButton, header } from "./header.js";
import { trainingState } from "./training.js";

/** @type {Record<string, [string, (subject: Subject) => Child]>} */
const TABS = {
  "": ["Forecast", forecastTab],
  accuracy: ["Accuracy", accuracyCards],
  settings: ["Settings", settingsTab],
  share: ["Share", shareCard],
};

/** @type {(subject: Subject) => Child} */
function forecastTab(subject) {
  // Temperatures of many places have no total to show.
  if (subject.isOverview && !subject.addsUp) {
    const anyway = button("Show the total anyway", () => amend({ measure: "sum" }), { class: "link" });
    return [
      muted("Values like these do not add up, so each series stands alone. ", anyway),
      verdictCard(subject),
      keysCard(subject),
      incidentsCard(subject),
    ];
  }
  return [
    forecastCard(subject),
    plansCard(subject),
    verdictCard(subject),
    subject.isOverview && keysCard(subject),
    totalsCard(subject),
    incidentsCard(subject),
  ];
}

/** @type {(subject: Subject) => Child} */
function settingsTab(subject) {
  const { model, series } = subject;
  const source = state.sources.get(series.name);
  const again = source
    ? button("Read it another way", () => go({ file: source, replace: model.name }))
    : filePicker("Read a file another way", (file) => go({ file: hold(file), replace: model.name }));
  const data = card(
    "data",
    "The data",
    readingFacts(series),
    warnings(series.warnings, "many_gaps", "columns_skipped"),
    actions(again),
  );
  return el("div", { class: "pair" }, data, settingsCard(subject));
}

/** @type {(model: Model) => View} */
function deleteModel({ name, series }) {
  const isShared = ifThere(stored)?.models.some((other) => other.series === series && other.name !== name) ?? true;
  const body = [
    muted("Its addresses will stop working."),
    isShared
      ? muted("Its data is kept, since other forecasts may use it.")
      : el("label", { class: "check" }, el("input", { type: "checkbox", name: "data" }), "Delete its data too"),
  ];
  return deleteButton(name, body, ({ data }) => [pathOf("models", name), ...(data ? [pathOf("series", series)] : [])]);
}

/** @type {(name: string) => Child} */
export function modelScreen(name) {
  /** @type {Model} */
  const model = trained("models", name);
  const subject = subjectOf(model, seriesNamed(model.series));
  const controls = [
    filePicker("Add data", openFile),
    model.version ? downloadButton(subject) : null,
    deleteModel(model),
  ];
  const top = [header(name, summary(subject.series), controls), trainingState("models", model)];
  if (!model.version) return [top, !isRunning(model) && settingsTab(subject)];

  const place = here();
  const open = Object.keys(TABS).find((tab) => tab === place.tab) ?? "";
  const tabs = Object.entries(TABS).map(([tab, [label]]) =>
    el("a", { href: link({ ...place, tab }), "aria-current": tab === open && "page" }, label),
  );
  return [
    top,
    el(
      "div",
      { class: "heading" },
      el("nav", { class: "tabs", "aria-label": "Views" }, tabs),
      !open && horizonForm(subject),
    ),
    failureOf("horizon"),
    subject.key !== undefined && keyBar(subject),
    hasNoSuchKey(subject)
      ? problem(`No match: ${name} has no series called “${subject.key}”.`)
      : part(() => TABS[open][1](subject)),
  ];
}
