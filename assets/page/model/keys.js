// A model's many series: a table to search and sort, and the way from one to the next.

import { Refusal } from "../core/api.js";
import { actions, button, card, heading, muted, part, scrollingTable, tableRow, withValue } from "../core/controls.js";
import { el } from "../core/dom.js";
import { ifThere, Pending } from "../core/replies.js";
import { amend, go, here, link } from "../core/state.js";
import { count, lasting, listed, number, percent, signed } from "../core/words.js";
import { forecastOf, report } from "./subject.js";

const [PAGE, MOST] = [10, 10_000];
const WORST_FIRST = "-wape";
/** @type {Fields} */
const FLAGS = {
  new: "new",
  ended: "ended",
  failed: "no forecast",
  worse_than_baseline: "a simple rule did better",
  recent_shift: "changed lately",
  stock_out: "out of stock?",
};

/** @type {(subject: Subject, limit: number) => KeyList} */
function keyList(subject, limit) {
  const { sort = WORST_FIRST, search } = here();
  return report(subject, "keys", { sort, search: search?.trim() || undefined, limit: Math.min(limit, MOST) });
}

/** @type {(subject: Subject) => boolean} */
export function hasNoSuchKey(subject) {
  try {
    if (subject.key !== undefined) forecastOf(subject);
    return false;
  } catch (error) {
    if (error instanceof Refusal || error instanceof Pending)
      return error instanceof Refusal && error.code === "unknown_key";
    throw error;
  }
}

/** @type {(subject: Subject) => View} */
export function keyBar(subject) {
  const { keys = [], count: matches = 0 } = ifThere(() => keyList(subject, MOST)) ?? {};
  const place = keys.findIndex(({ key }) => key === subject.key);
  /** @type {(text: string, label: string, by: number) => View} */
  const step = (text, label, by) =>
    button(text, () => go({ ...here(), key: keys.at((place + by) % keys.length)?.key }), { "aria-label": label });
  return el(
    "div",
    { class: "heading", id: "key" },
    el(
      "h2",
      { class: "trail" },
      el("a", { href: link({ ...here(), key: undefined }) }, `All ${count(subject.series.keys, "series")}`),
      el("span", {}, subject.key),
    ),
    place >= 0 &&
      actions(
        muted(`${(place + 1).toLocaleString()} of ${matches.toLocaleString()}`),
        step("‹", "Previous series", -1),
        step("›", "Next series", 1),
      ),
  );
}

/** @type {(subject: Subject) => View} */
export function keysCard(subject) {
  const { model, series, addsUp } = subject;
  const place = here();
  const { sort = WORST_FIRST, search = "" } = place;
  const shown = Number(place.shown) || PAGE;
  const columns = [
    ["key", listed(series.by)],
    ["total", `${addsUp ? "Next" : "Average of"} ${lasting(model.horizon, series)}`],
    ["wape", "Error"],
    ["baseline_wape", "Simple rule's error"],
    ["bias", "Too high or low"],
    ["flags", "Notes"],
  ];
  const head = columns.map(([name, label]) => {
    const [first, second] = name === "key" ? [name, `-${name}`] : [`-${name}`, name];
    const order = sort === name ? "ascending" : sort === `-${name}` && "descending";
    return el(
      "th",
      { "aria-sort": order },
      button(label, () => amend({ sort: sort === first ? second : first })),
    );
  });
  /** @type {(value: number | null) => string} */
  const share = (value) => (value == null ? "–" : percent(value / 100));
  /** @type {(row: KeyRow) => View} */
  const line = ({ key, total, wape, baseline_wape, bias, flags }) =>
    tableRow(
      [
        el("a", { href: link({ ...place, key }) }, key),
        number(total == null || addsUp ? total : total / model.horizon),
        share(wape),
        share(baseline_wape),
        bias == null ? "–" : signed(bias, share),
        flags.map((flag) => el("span", { class: "flag" }, FLAGS[flag] ?? flag)),
      ],
      columns.map(([, label]) => label),
    );
  const list = ifThere(() => keyList(subject, shown));
  const searchField = el("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search the series",
    value: search,
    oninput: withValue((search) => amend({ search, shown: undefined })),
  });
  return card(
    "keys",
    heading(sort === WORST_FIRST ? "Each series, the least accurate first" : "Each series", searchField),
    scrollingTable("Each series", el("thead", {}, el("tr", {}, head)), el("tbody", {}, list?.keys.map(line))),
    part(() => {
      const { keys, count: matches } = keyList(subject, shown);
      if (!matches) return muted(`No match for “${search}”.`);
      const more = shown < MOST && button("Show more", () => amend({ shown: `${4 * shown}` }));
      return keys.length < matches && actions(muted(`${keys.length} of ${matches.toLocaleString()}`), more);
    }),
  );
}
