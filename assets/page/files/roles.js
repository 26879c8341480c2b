// What each column of a file is for: guessed at first, and then as the user says.

import { json, Refusal } from "../core/api.js";
import { scrollingTable, select, tableRow, withValue } from "../core/controls.js";
import { el } from "../core/dom.js";

/** A file as `options` read it, or why they do not. `hasRivals` if another column could have been the value.
 * @typedef {{options: Options, series?: Series, refusal?: Refusal, preview?: Preview, hasRivals?: boolean}} Trial */

/** Each role's label, and the option that gives it. @type {Record<Role, [string, string]>} */
const ROLES = {
  date: ["Date", "time"],
  value: ["Value to forecast", "value"],
  key: ["Series name", "by"],
  known_ahead: ["Known ahead", "covariates"],
  past_only: ["Past only", "past_covariates"],
  unused: ["Not used", ""],
};
/** The refusals that a guess at a column can settle. */
const ABOUT_ROLES = ["ambiguous_value", "ambiguous_keys", "duplicate_stamp"];
const MOST_GUESSES = 6;

/** Stores nothing. @type {(file: File, options: Options, signal: AbortSignal) => Promise<Trial>} */
export async function tryReading(file, options, signal) {
  try {
    /** @type {Series} */
    const series = await json("POST", "v1/preview", { query: options, body: file, signal });
    return { options, series, preview: series.read.preview };
  } catch (refusal) {
    if (!(refusal instanceof Refusal) || refusal.isPassing || !refusal.code) throw refusal;
    return { options, refusal, preview: refusal.preview };
  }
}

/** Follows the server's guesses: first at what the file cannot be read without, and then at what groups or explains it.
 * @type {(file: File, options: Options, signal: AbortSignal) => Promise<Trial>} */
export async function guessReading(file, options, signal) {
  let trial = await tryReading(file, options, signal);
  const hasRivals = trial.refusal?.code === "ambiguous_value";
  for (let turn = 0; turn < MOST_GUESSES && ABOUT_ROLES.includes(trial.refusal?.code ?? ""); turn++) {
    const guessed = guesses(trial, "value", "key");
    if (!guessed) break;
    trial = await tryReading(file, guessed, signal);
  }
  const guessed = trial.series && guesses(trial, "key", "known_ahead", "past_only");
  const fuller = guessed && (await tryReading(file, guessed, signal));
  return { ...(fuller?.series ? fuller : trial), hasRivals };
}

/** The options with the guesses at `roles` added, if there are any. @type {(trial: Trial, ...roles: Role[]) => Options | undefined} */
function guesses({ options, preview }, ...roles) {
  const columns = preview?.columns ?? [];
  const lists = roles
    .filter((role) => columns.some(({ guess }) => guess === role))
    .map((role) => [ROLES[role][1], columns.filter((one) => (one.guess ?? one.role) === role).map(({ name }) => name)]);
  return lists.length ? { ...options, ...Object.fromEntries(lists) } : undefined;
}

/** The options come first, since the preview may be that of earlier ones.
 * @type {(column: Preview["columns"][number], options: Options) => Role} */
function roleOf({ name, role }, options) {
  const named = Object.entries(ROLES).find(([, [, option]]) => [options[option]].flat().includes(name));
  return /** @type {Role} */ (named?.[0] ?? (Array.isArray(options[ROLES[role][1]]) ? "unused" : role));
}

/** @type {(preview: Preview, options: Options, name: string, role: Role) => Options} */
function reassigned({ columns }, options, name, role) {
  /** @type {(wanted: Role) => string[]} */
  const others = (wanted) =>
    columns.filter((column) => column.name !== name && roleOf(column, options) === wanted).map(({ name }) => name);
  const before = roleOf(/** @type {Preview["columns"][number]} */ (columns.find((one) => one.name === name)), options);
  // A new value takes the place of a lone one.
  const joined = role === "value" && others(role).length === 1 ? [] : others(role);
  const left = others(before);
  const changed = {
    ...options,
    [ROLES[before][1]]: left.length || before === "date" || before === "key" ? left : undefined,
    [ROLES[role][1]]: [...joined, name],
  };
  return Object.fromEntries(Object.entries(changed).filter(([option]) => option));
}

/** With no `choose`, the roles are only shown.
 * @type {(preview: Preview, options: Options, choose?: (options: Options) => void) => View} */
export function rolesTable(preview, options, choose) {
  /** @type {Labels} */
  const labels = Object.entries(ROLES).map(([role, [label]]) => [role, label]);
  const head = preview.columns.map((column) => {
    const role = roleOf(column, options);
    const onchange = withValue((role) =>
      choose?.(reassigned(preview, options, column.name, /** @type {Role} */ (role))),
    );
    const control = choose
      ? select(labels, role, { "aria-label": `Role of ${column.name}`, onchange })
      : ROLES[role][0];
    return el("th", { "data-role": role }, el("strong", {}, column.name), control);
  });
  return el(
    "div",
    { class: "roles" },
    scrollingTable(
      "The file's first rows",
      el("thead", {}, el("tr", {}, head)),
      el(
        "tbody",
        {},
        preview.rows.map((row) => tableRow(row)),
      ),
    ),
  );
}
