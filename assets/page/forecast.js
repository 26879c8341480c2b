// The forecast of one key, and the choice of that key.

import { call, modelPath } from "./api.js";
import { chart } from "./chart.js";
import { button, el, fill, warnings } from "./dom.js";
import { count, number, range, unitOf, when } from "./words.js";

const MAX_HISTORY = 5000;
const MAX_SUGGESTIONS = 50;

export async function forecastCard(model, key, signal) {
  const reply = await call("GET", `${modelPath(model.name)}/forecast`, {
    query: { key, history: MAX_HISTORY },
    signal,
  });
  const { forecast: rows, frequency } = reply;
  const ahead = rows.filter((row) => row.value != null);

  const title = `Forecast for the next ${count(ahead.length, unitOf(frequency))}`;
  const picture = el("div");
  const recent = Math.max((innerWidth < 600 ? 3 : 5) * ahead.length, 48);
  const spans = [
    ["Recent", recent],
    [rows[0].index > 1 ? "Longer" : "All", rows.length],
  ].map(([label, shown]) =>
    button(label, function () {
      for (const span of spans) span.setAttribute("aria-pressed", span === this);
      fill(picture, chart(rows.slice(-shown), frequency, title));
    }),
  );
  spans[0].click();

  const tile = (label, row) => el("li", {}, label, el("strong", {}, number(row.value)), `80% range ${range(row, 80)}`);
  const messages = new Map([...model.warnings, ...reply.warnings].map((warning) => [warning.message, warning]));
  return el(
    "section",
    { class: "card", id: "forecast" },
    el(
      "div",
      { class: "heading" },
      el("h2", {}, title),
      el("div", { class: "spans", role: "group", "aria-label": "History shown", hidden: rows.length <= recent }, spans),
    ),
    el(
      "ul",
      { class: "tiles" },
      tile(when(ahead[0], frequency), ahead[0]),
      ahead.length > 1 && [
        tile(when(ahead.at(-1), frequency), ahead.at(-1)),
        tile(`Sum of all ${ahead.length}`, reply.totals[0]),
      ],
    ),
    picture,
    warnings([...messages.values()]),
    el("details", {}, el("summary", {}, "Show the numbers"), table(ahead, frequency)),
  );
}

function table(rows, frequency) {
  const line = (tag, cells) =>
    el(
      "tr",
      {},
      cells.map((cell) => el(tag, {}, cell)),
    );
  return el(
    "div",
    { class: "scroll", tabindex: 0 },
    el(
      "table",
      {},
      el("thead", {}, line("th", ["When", "Forecast", "80% range", "95% range"])),
      el(
        "tbody",
        {},
        rows.map((row) => line("td", [when(row, frequency), number(row.value), range(row, 80), range(row, 95)])),
      ),
    ),
  );
}

/** Resolves to the picker's `element` and its first `key`: `wanted` if there is such a key. */
export async function keyPicker(name, wanted, pick, signal) {
  const { totals, errors } = await call("GET", `${modelPath(name)}/forecast`, { query: { horizon: 1 }, signal });
  const keys = [...totals, ...errors].map(({ key }) => key);
  let place = Math.max(keys.indexOf(wanted), 0);
  const failed = errors.length ? `; the last ${errors.length} failed` : "";
  const position = el("span");
  const suggestions = el("datalist", { id: "keys" });
  const input = el("input", { list: "keys", autocomplete: "off", "aria-label": "Series", placeholder: "Search" });

  function label() {
    input.value = keys[place];
    position.textContent = `${(place + 1).toLocaleString()} of ${keys.length.toLocaleString()}${failed}`;
  }
  function go(next) {
    place = (next + keys.length) % keys.length;
    label();
    pick(keys[place]);
  }
  input.oninput = (event) => {
    const matches = keys.filter((key) => key.toLowerCase().includes(input.value.toLowerCase()));
    fill(
      suggestions,
      matches.slice(0, MAX_SUGGESTIONS).map((value) => el("option", { value })),
    );
    const isPicked = event && (!event.inputType || event.inputType === "insertReplacementText");
    if (isPicked && keys.includes(input.value)) go(keys.indexOf(input.value));
  };
  input.onkeydown = (event) => {
    const typed = keys.includes(input.value) ? input.value : suggestions.firstChild?.value;
    if (event.key === "Enter" && typed != null) go(keys.indexOf(typed));
  };
  // A browser suggests only what matches the field's text, so the field is emptied to offer every key.
  input.onfocus = () => {
    input.value = "";
    input.oninput();
  };
  input.onblur = label;
  label();

  const step = (text, name, by) => button(text, () => go(place + by), { "aria-label": name });
  const element = el(
    "div",
    { class: "keys" },
    step("‹", "Previous series", -1),
    input,
    suggestions,
    step("›", "Next series", 1),
    position,
  );
  return { element, key: keys[place] };
}
