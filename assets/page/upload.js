// From a file to a model in training, with a question on the way if the file is ambiguous.

import { call, modelPath, request, seriesPath, withFreeName } from "./api.js";
import { sparkline } from "./chart.js";
import { button, card, el, field, fill, form, notice, problem } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { modelLink } from "./library.js";
import { optionLabel, readingForm, valueLabel } from "./reading.js";

/** The last upload, as {file, options, series, model}, which can be read again with other options. */
export let lastUpload = null;

export function startView(open) {
  const picker = el("input", { type: "file", hidden: true, onchange: () => open({ file: picker.files[0] }) });
  const pasted = el("textarea", {
    name: "text",
    rows: 7,
    required: true,
    placeholder: "month,sales\n2024-01,120\n2024-02,131",
  });
  return el(
    "div",
    { class: "stack narrow" },
    el(
      "header",
      { class: "hero" },
      el("h1", {}, "See where your numbers are heading"),
      el("p", { class: "muted" }, "Give it a history, and get a forecast with ranges and a test against the past."),
    ),
    el(
      "section",
      { class: "card drop" },
      el("h2", {}, "Drop a file here, or paste cells from a spreadsheet"),
      el("p", { class: "muted" }, "CSV, Excel or JSON, just as you saved it. It goes to this server and nowhere else."),
      button("Choose a file", () => picker.click(), { class: "primary" }),
      picker,
      el(
        "details",
        {},
        el("summary", {}, "Type or paste instead"),
        form(
          ({ text = "" }) => open({ file: new File([text], "pasted") }),
          field("Rows of a time and a value, or just values", pasted),
          el("div", { class: "actions" }, el("button", {}, "Forecast")),
        ),
      ),
    ),
    el("h2", {}, "Or try a generated example"),
    el(
      "div",
      { class: "examples" },
      EXAMPLES.map((example) => exampleButton(example, open)),
    ),
  );
}

function exampleButton({ name, title, about, table, options }, open) {
  const rows = table();
  const file = new File([rows.map((row) => row.join(",")).join("\n")], `${name}.csv`);
  const picture = sparkline(rows.slice(1, options ? 43 : 200).map((row) => Number(row.at(-1))));
  return button([picture, title, el("span", { class: "muted" }, about)], () => open({ file, options }));
}

/** `upload` is {file, options}; with `series` and `model` too, it replaces those that the file made before. */
export function uploadView(upload, signal) {
  const body = el("div", { class: "stack" });

  async function read(options) {
    fill(body, card("Reading the file…", el("progress", { "aria-label": "Reading" })));
    upload = { ...upload, options };
    try {
      upload.series = await store(upload, signal);
      upload.model = await train(upload, signal);
      lastUpload = upload;
      history.replaceState(null, "", modelLink(upload.model));
      dispatchEvent(new HashChangeEvent("hashchange"));
    } catch (error) {
      if (!signal.aborted)
        fill(body, question(error, options, read))
          .querySelector("button")
          .focus();
    }
  }

  read(upload.options ?? {});
  return el("div", { class: "stack narrow" }, el("h1", {}, upload.file.name), body);
}

async function store({ file, options, series }, signal) {
  if (series) return (await call("PUT", seriesPath(series), { query: options, body: file, signal })).name;
  const stem = file.name
    .replace(/(\.\w+)+$/, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .match(/\w+/g) ?? ["series"];
  const isFree = (name) =>
    request("GET", seriesPath(name), { signal }).then(
      () => false,
      (error) => error.status === 404 || Promise.reject(error),
    );
  // Asking first spares sending a large file once for each name that is taken.
  return withFreeName(
    stem.join("-").slice(0, 60),
    async (name) =>
      (await isFree(name)) &&
      (await call("POST", "v1/series", { query: { ...options, name }, body: file, signal })).name,
  );
}

async function train({ series, model }, signal) {
  if (model) return (await call("POST", `${modelPath(model)}/train`, { query: { reset: true }, signal })).name;
  return withFreeName(
    series,
    async (name) => (await call("POST", "v1/models", { query: { series, name }, signal })).name,
  );
}

function question({ message, choices = [] }, options, read) {
  // A second mark of a missing value joins the first.
  const joins = (option) => option === "missing" && options.missing;
  const answer = (option, value) =>
    read({ ...options, [option]: joins(option) ? `${options[option]},${value}` : value });
  const answers = ({ option, values }) =>
    el(
      "div",
      { class: "field", role: "group", "aria-label": optionLabel(option) },
      optionLabel(option),
      el(
        "div",
        { class: "actions answers" },
        values.map((value) => button(valueLabel(option, value), () => answer(option, value))),
      ),
    );
  const isQuestion = choices.length > 0;
  return card(
    isQuestion ? "One thing to settle" : "This file could not be forecast",
    isQuestion ? notice(message, { role: "alert" }) : problem(message),
    choices.map(answers),
    el("details", { open: !isQuestion }, el("summary", {}, "All reading options"), readingForm(options, [], read)),
  );
}
