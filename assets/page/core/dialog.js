// Questions that must be answered before anything else.

import { el, patch } from "./dom.js";

/** Resolves to the form's fields with the pressed button's value as `answer`, or to null if it was cancelled.
 * `check` may give a reason to stay open.
 * @param {{title: string, body: Child, answers: Labels, isDangerous?: boolean,
 *   check?: (fields: Fields) => Promise<string | undefined>}} question
 * @returns {Promise<Fields | null>} */
export function ask({ title, body, answers, isDangerous, check }) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.ariaLabel = title;
  /** @type {Fields | null} */
  let given = null;

  /** @type {(event: SubmitEvent) => Promise<void>} */
  async function onsubmit(event) {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    const fields = /** @type {Fields} */ (Object.fromEntries(new FormData(form, event.submitter)));
    const objection = await check?.(fields);
    if (objection) return show(objection);
    given = fields;
    dialog.close();
  }

  /** @type {(objection?: string) => void} */
  function show(objection) {
    const look = isDangerous ? "danger" : "primary";
    const buttons = [
      answers.map(([value, label], place) => el("button", { name: "answer", value, class: !place && look }, label)),
      el("button", { type: "button", autofocus: isDangerous, onclick: () => dialog.close() }, "Cancel"),
    ];
    const refusal = objection && el("p", { class: "notice problem", role: "alert" }, objection);
    patch(
      dialog,
      el("form", { onsubmit }, el("h2", {}, title), body, refusal, el("div", { class: "actions" }, buttons)),
    );
    if (objection) dialog.querySelector("input")?.select();
  }

  show();
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(given);
    };
  });
}
