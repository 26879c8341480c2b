// The pieces that screens are made of.

import { Refusal } from "./api.js";
import { el } from "./dom.js";
import { plain } from "./messages.js";
import { Pending } from "./replies.js";
import { refresh, state } from "./state.js";

/** @typedef {Event & {target: HTMLInputElement}} FieldEvent */

/** @type {(label: Child, onclick: () => unknown, props?: Props) => View} */
export const button = (label, onclick, props) => el("button", { type: "button", onclick, ...props }, label);

/** For a button that starts `action`. It is not disabled, which would take its focus.
 * @type {(action: string) => Props} */
export const busyWith = (action) => ({ "aria-busy": state.busy === action && "true" });

/** @type {(...children: Child[]) => View} */
export const actions = (...children) => el("div", { class: "actions" }, children);

/** @type {(...children: Child[]) => View} */
export const muted = (...children) => el("p", { class: "muted" }, children);

/** @type {(title: Child, ...controls: Child[]) => View} */
export const heading = (title, ...controls) => el("div", { class: "heading" }, el("h2", {}, title), actions(controls));

/** @type {(id: string, title: string | View, ...children: Child[]) => View} */
export const card = (id, title, ...children) =>
  el("section", { class: "card", id, key: id }, typeof title === "string" ? el("h2", {}, title) : title, children);

/** @type {(summary: string, ...children: Child[]) => View} */
export const folded = (summary, ...children) => el("details", {}, el("summary", {}, summary), children);

/** @type {(label: string, control: Child) => View} */
export const field = (label, control) => el("label", { class: "field" }, label, control);

/** @type {(options: Labels, value: string | undefined, props: Props) => View} */
export function select(options, value = "", props = {}) {
  const all = options.some(([known]) => known === value) ? options : [...options, [value, value]];
  return el(
    "select",
    { ...props, value },
    all.map(([key, label]) => el("option", { key, value: key }, label)),
  );
}

/** A handler that is given the field's value. @type {(take: (value: string) => unknown) => (event: FieldEvent) => unknown} */
export const withValue = (take) => (event) => take(event.target.value);

/** @type {(label: string, options: Labels, chosen: string, choose: (value: string) => void) => View} */
export const toggles = (label, options, chosen, choose) =>
  el(
    "div",
    { class: "toggles", role: "group", "aria-label": label },
    options.map(([value, text]) => button(text, () => choose(value), { "aria-pressed": `${value === chosen}` })),
  );

/** `submit` gets the fields that are filled in. @type {(submit: (fields: Fields) => unknown, ...children: Child[]) => View} */
export function form(submit, ...children) {
  /** @type {(event: SubmitEvent) => void} */
  const onsubmit = (event) => {
    event.preventDefault();
    const fields = [...new FormData(/** @type {HTMLFormElement} */ (event.target))];
    submit(Object.fromEntries(fields.map(([name, value]) => [name, `${value}`]).filter(([, value]) => value.trim())));
  };
  return el("form", { onsubmit }, children);
}

/** @type {(label: string, take: (file: File) => void, look?: string) => View} */
export function filePicker(label, take, look = "") {
  /** @type {(event: FieldEvent) => void} */
  const onchange = ({ target }) => {
    if (target.files?.[0]) take(target.files[0]);
    // Or choosing the same file again, once it is corrected, would raise no event.
    target.value = "";
  };
  return el("label", { class: `button ${look}` }, label, el("input", { type: "file", class: "unseen", onchange }));
}

/** A term with no description is left out. @type {(pairs: [string, Child][]) => View} */
export const facts = (pairs) =>
  el(
    "dl",
    { class: "facts" },
    pairs.map(([term, text]) => text && [el("dt", {}, term), el("dd", {}, text)]),
  );

/** On a narrow screen, a row with `labels` becomes a list. @type {(cells: Child[], labels?: string[]) => View} */
export const tableRow = (cells, labels) =>
  el(
    "tr",
    { class: labels && labels.length > 2 && "labelled" },
    cells.map((cell, place) => el("td", { "data-label": labels?.[place] }, cell)),
  );

/** @type {(label: string, ...children: Child[]) => View} */
export const scrollingTable = (label, ...children) =>
  el("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label }, el("table", {}, children));

/** @type {(label: string, head: string[], rows: Child[][]) => View} */
export const table = (label, head, rows) =>
  scrollingTable(
    label,
    el(
      "thead",
      {},
      el(
        "tr",
        {},
        head.map((cell) => el("th", {}, cell)),
      ),
    ),
    el(
      "tbody",
      {},
      rows.map((row) => tableRow(row, head)),
    ),
  );

/** @type {(...children: Child[]) => View} */
export const notice = (...children) => el("p", { class: "notice" }, children);

/** @type {(...children: Child[]) => View} */
export const problem = (...children) => el("p", { class: "notice problem", role: "alert" }, children);

/** Leaves out the codes that the screen tells of in another way. @type {(list: Warning[], ...told: string[]) => Child} */
export const warnings = (list, ...told) =>
  [...new Set(list.filter(({ code }) => !told.includes(code)).map(({ message }) => plain(message)))].map((text) =>
    notice(text),
  );

/** @type {(error: Error) => string} */
export const explained = (error) => (error instanceof Refusal && error.code ? plain(error.message) : error.message);

/** @type {(action: string) => Child} */
export const failureOf = (action) => state.failure?.action === action && problem(explained(state.failure.error));

/** A part of the screen that waits for its replies, or fails, on its own.
 * @type {(view: () => Child, refused?: (refusal: Refusal) => Child) => Child} */
export function part(view, refused) {
  try {
    return view();
  } catch (error) {
    if (error instanceof Pending) return el("p", { class: "loading", role: "status" }, "Loading…");
    if (!(error instanceof Refusal)) throw error;
    return refused?.(error) || problem(explained(error), " ", button("Try again", refresh, { class: "link" }));
  }
}
