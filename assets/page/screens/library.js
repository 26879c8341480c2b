// The list of all that is stored.

import { button, muted, withValue } from "../core/controls.js";
import { el } from "../core/dom.js";
import { ifThere } from "../core/replies.js";
import { change, here, link, state } from "../core/state.js";
import { isRunning, stored, trained } from "../core/stored.js";

const MORE = 50;

/** A model that serves an earlier version works, whatever became of its last training. @type {(one: Trained) => string} */
const statusOf = (one) => (isRunning(one) ? "training" : one.version ? "" : one.status);

/** @returns {Child} */
export function library() {
  const all = ifThere(stored);
  if (!all || !(all.series.length || all.networks.length)) return null;
  const place = here();
  const used = new Set(all.models.map(({ series }) => series));
  /** @type {[string, "model" | "series" | "network", (Trained | Series)[]][]} */
  const groups = [
    ["Forecasts", "model", all.models],
    ["Data with no forecast", "series", all.series.filter(({ name }) => !used.has(name))],
    ["Networks", "network", all.networks],
  ];
  const sections = groups.flatMap(([title, kind, members]) => {
    const found = members.filter(({ name }) => name.toLowerCase().includes(state.librarySearch.trim().toLowerCase()));
    const items = found.slice(0, state.libraryShown).map((one) => {
      const isOpen = place[kind] === one.name;
      // The open one is polled more often than the list.
      const latest = (isOpen && kind !== "series" && ifThere(() => trained(`${kind}s`, one.name))) || one;
      const status = "status" in latest && statusOf(latest);
      const props = { href: link({ [kind]: one.name }), "aria-current": isOpen && "page" };
      const label = [el("span", {}, one.name), status && el("span", { class: `status ${status}` }, status)];
      return el("li", { key: one.name }, el("a", props, label));
    });
    const more =
      found.length > items.length && button("Show more", () => change({ libraryShown: state.libraryShown + MORE }));
    return items.length ? el("section", { key: kind }, el("h2", {}, title), el("ul", {}, items), more) : [];
  });
  const search = el("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search what is stored",
    value: state.librarySearch,
    oninput: withValue((librarySearch) => change({ librarySearch })),
  });
  return el("nav", { id: "library", "aria-label": "Stored" }, search, sections.length ? sections : muted("No match"));
}
