// How far ahead to look. That needs no training and changes nothing, until it is saved.

import { json, write } from "../core/api.js";
import { busyWith, button, form } from "../core/controls.js";
import { el } from "../core/dom.js";
import { plain } from "../core/messages.js";
import { act, amend } from "../core/state.js";
import { count, lasting, listed, stepOf } from "../core/words.js";
import { routeOf } from "./subject.js";

/** @import { Refusal } from "../core/api.js" */

const MOST_NAMED = 3;

/** Refuses a horizon that some series' plan does not reach, which would drop it from every total.
 * @type {(subject: Subject, horizon: string) => Promise<void>} */
async function check(subject, horizon) {
  const { series } = subject;
  if (!series.covariates.length) return;
  /** @type {(horizon?: string) => Promise<Forecast>} */
  const total = (horizon) =>
    json("GET", routeOf(subject, "forecast"), {
      query: { horizon, per: "horizon", group: series.by.length ? "none" : null },
    });
  /** @type {(cause: string) => Error} */
  const refusal = (cause) =>
    new Error(
      `The plan does not reach ${lasting(Number(horizon), series)} ahead. ${cause} Add data with a longer plan, or look less far.`,
    );
  const { errors } = await total(horizon).catch((/** @type {Refusal} */ error) => {
    throw error.code === "incomplete_future" ? refusal(plain(error.message)) : error;
  });
  if (!errors.length) return;
  const failing = new Set((await total()).errors.map(({ key }) => key));
  const lost = errors.filter(({ key }) => !failing.has(key));
  if (!lost.length) return;
  const names = lost.slice(0, MOST_NAMED).map(({ key }) => `“${key}”`);
  if (lost.length > MOST_NAMED) names.push(count(lost.length - MOST_NAMED, "other"));
  throw refusal(`It ends sooner for ${listed(names)}. ${plain(lost[0].message)}`);
}

/** @type {(subject: Subject) => View} */
export function horizonForm(subject) {
  const { model, series, horizon } = subject;
  const { amount, unit } = stepOf(series);
  const input = el("input", {
    name: "horizon",
    type: "number",
    min: 1,
    required: true,
    value: horizon ?? model.horizon,
  });
  /** @type {(fields: Fields) => Promise<void>} */
  const update = (fields) =>
    act("horizon", async () => {
      const isOwn = Number(fields.horizon) === model.horizon;
      if (!isOwn) await check(subject, fields.horizon);
      amend({ horizon: isOwn ? undefined : fields.horizon });
    });
  const save = () =>
    act("horizon", async () => {
      await check(subject, `${horizon}`);
      await write("POST", routeOf(subject, "train"), { query: { horizon } });
    });
  // Training again takes the last training's settings, which are those on show only if it succeeded.
  const canSave = horizon && Number(horizon) !== model.horizon && model.status === "ready";
  return form(
    update,
    el(
      "div",
      { class: "horizon" },
      el("label", {}, input, amount === 1 ? `${unit}s ahead` : `× ${count(amount, unit)} ahead`),
      el("button", busyWith("horizon"), "Update"),
      canSave && button("Save as default", save, { class: "link" }),
    ),
  );
}
