// The server's replies, each kept under its own question for as long as a view reads it. A view can therefore never
// show the answer to another question. While a reply is read again, or the server is away, the last one stays.

import { json, Refusal, url } from "./api.js";
import { change, state } from "./state.js";

/** @typedef {{value?: unknown, error?: Error, edition?: string, revision?: number, loading?: AbortController, timer?: number,
 *   isAway?: boolean, isRead?: boolean}} Entry */
/** A reply is read again when `edition` changes, after the milliseconds that `every` gives, and after any
 * write, unless it `isOfFile` and so depends on nothing stored.
 * @template T
 * @typedef {{edition?: string, every?: (value: T) => number, isOfFile?: boolean}} Upkeep */

const RETRY_MS = 1000;
/** @type {Map<string, Entry>} */
const entries = new Map();

/** Thrown by a view whose reply has not come yet. */
export class Pending extends Error {}

/** @type {<T>(question: string, load: (signal: AbortSignal) => Promise<T>, upkeep?: Upkeep<T>) => T} */
export function reply(question, load, { edition = "", every, isOfFile } = {}) {
  const entry = entries.get(question) ?? {};
  entries.set(question, entry);
  entry.isRead = true;

  async function ask() {
    stop(entry);
    entry.loading = new AbortController();
    const { signal } = entry.loading;
    const [outcome] = await Promise.allSettled([load(signal)]);
    if (signal.aborted) return;
    entry.loading = undefined;
    entry.isAway = outcome.status === "rejected" && outcome.reason instanceof Refusal && outcome.reason.isPassing;
    if (outcome.status === "fulfilled") {
      Object.assign(entry, { value: outcome.value, error: undefined });
      if (every) entry.timer = setTimeout(ask, every(outcome.value));
    } else if (entry.isAway) entry.timer = setTimeout(ask, RETRY_MS);
    else entry.error = outcome.reason;
    change();
  }

  const isStale = entry.revision !== state.revision && (!isOfFile || entry.error);
  if (isStale || entry.edition !== edition) {
    Object.assign(entry, { edition, revision: state.revision, error: undefined });
    ask();
  }
  if (entry.error) throw entry.error;
  if (!("value" in entry)) throw new Pending();
  return /** @type {never} */ (entry.value);
}

/** @type {<T>(path: string, query?: Options, upkeep?: Upkeep<T>) => T} */
export const get = (path, query, upkeep) =>
  reply(url(path, query), (signal) => json("GET", path, { query, signal }), upkeep);

/** For what a view can do without. @type {<T>(read: () => T) => T | undefined} */
export function ifThere(read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Pending || error instanceof Refusal)) throw error;
  }
}

/** @type {(question: string) => boolean} */
export const isOutdated = (question) => Boolean(entries.get(question)?.loading || entries.get(question)?.isAway);

export const isServerAway = () => [...entries.values()].some((entry) => entry.isAway);

/** To be called after each drawing. */
export function forgetUnread() {
  for (const [question, entry] of entries) {
    if (!entry.isRead) {
      stop(entry);
      entries.delete(question);
    }
    entry.isRead = false;
  }
}

/** @type {(entry: Entry) => void} */
function stop(entry) {
  entry.loading?.abort();
  clearTimeout(entry.timer);
}
