// The top of the screen of something stored.

import { write } from "../core/api.js";
import { actions, button, muted } from "../core/controls.js";
import { ask } from "../core/dialog.js";
import { el } from "../core/dom.js";
import { act } from "../core/state.js";

/** @type {(name: string, about: string, ...controls: Child[]) => View} */
export const header = (name, about, ...controls) =>
  el("header", { class: "heading" }, el("div", {}, el("h1", {}, name), muted(about)), actions(controls));

/** Asks once, before anything is deleted. `paths` gives what to delete, from the dialog's fields.
 * @type {(name: string, body: Child, paths: (fields: Fields) => string[]) => View} */
export function deleteButton(name, body, paths) {
  const remove = async () => {
    const fields = await ask({ title: `Delete ${name}?`, body, answers: [["delete", "Delete"]], isDangerous: true });
    if (!fields) return;
    for (const path of paths(fields)) await write("DELETE", path);
    return { place: {}, news: [`${name} was deleted.`] };
  };
  return button("Delete", () => act("screen", remove), { class: "danger" });
}
