// Calls to the server, and the key that they may need.

import { ask } from "./dialog.js";
import { el } from "./dom.js";
import { refresh } from "./state.js";

/** @typedef {{query?: Options, body?: BodyInit, headers?: Fields, signal?: AbortSignal}} Call */

const STORED_KEY = "lagcast-key";
const NO_ANSWER = "The server did not answer. Check the connection, and try again.";
/** @type {Promise<boolean> | null} */
let asking = null;

export class Refusal extends Error {
  /** `status` is 0 if no answer came.
   * @param {{detail: string, status: number, code?: string, choices?: Choice[], preview?: Preview}} problem */
  constructor({ detail, status, code = "", choices = [], preview }) {
    super(detail);
    this.code = code;
    this.choices = choices;
    this.preview = preview;
    /** Whether the same call may work in a moment. */
    this.isPassing = [0, 429, 502, 503, 504].includes(status);
  }
}

const storedKey = () => sessionStorage.getItem(STORED_KEY);
export const hasKey = () => storedKey() !== null;

/** @type {(kind: "models" | "series" | "networks", name: string) => string} */
export const pathOf = (kind, name) => `v1/${kind}/${encodeURIComponent(name)}`;

/** Paths are relative to the page, so that it works under a proxy's prefix too.
 * @type {(path: string, query?: Options) => string} */
export function url(path, query = {}) {
  const address = new URL(path, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    const text = Array.isArray(value) ? value.map((item) => `${item}`.replaceAll(",", "\\,")).join(",") : value;
    if (text != null) address.searchParams.set(name, String(text) || "none");
  }
  return address.href;
}

/** @type {(method: string, path: string, key: string | null, call: Call) => Promise<Response>} */
function send(method, path, key, { query, body, headers, signal }) {
  // The server leaves out its Basic challenge for this header, or the browser would show a dialog of its own.
  const sent = { "X-Requested-With": "fetch", ...headers, ...(key && { Authorization: `Bearer ${key}` }) };
  return fetch(url(path, query), { method, body, headers: sent, signal }).catch(unanswered);
}

/** @returns {never} */
function unanswered() {
  throw new Refusal({ detail: NO_ANSWER, status: 0 });
}

/** @type {(method: string, path: string, call?: Call) => Promise<Response>} */
export async function request(method, path, call = {}) {
  for (;;) {
    const key = storedKey();
    const response = await send(method, path, key, call);
    if (response.ok) return response;
    const { status } = response;
    const problem = {
      detail: `The server answered with status ${status}.`,
      ...(await response.json().catch(() => {})),
    };
    const onlyReads = problem.code === "read_only";
    if (status !== 401 && !onlyReads) throw new Refusal({ ...problem, status });
    if (key !== storedKey() || (await askForKey(onlyReads))) continue;
    const detail = onlyReads ? "Your key only reads, so nothing was changed." : "This server needs a key.";
    throw new Refusal({ detail, status });
  }
}

/** @type {<T>(method: string, path: string, call?: Call) => Promise<T>} */
export async function json(method, path, call) {
  const response = await request(method, path, call);
  return JSON.parse((await response.text().catch(unanswered)) || "null");
}

/** A call that changes something, after which all that is on show is read again.
 * @type {<T>(method: string, path: string, call?: Call) => Promise<T>} */
export const write = (method, path, call) => /** @type {Promise<never>} */ (json(method, path, call).finally(refresh));

/** Every page of the list called `name`. @type {<T>(path: string, name: string, call?: Call) => Promise<T[]>} */
export async function wholeList(path, name, { query, signal } = {}) {
  const pages = [];
  /** @type {string | null} */
  let after = null;
  do {
    /** @type {Record<string, never[]> & {next: string | null}} */
    const page = await json("GET", path, { query: { ...query, limit: 10_000, after }, signal });
    pages.push(page[name]);
    after = page.next;
  } while (after);
  return pages.flat();
}

/** Calls that are refused together share one dialog. A key is kept only once the server has accepted it.
 * @type {(onlyReads: boolean) => Promise<boolean>} */
function askForKey(onlyReads) {
  const input = { name: "key", type: "password", autocomplete: "current-password", required: true, pattern: "[ -~]+" };
  asking ??= ask({
    title: onlyReads ? "Your key only reads" : "This server needs a key",
    body: [
      el(
        "p",
        { class: "muted" },
        onlyReads ? "This needs the server's API key." : "It is kept until you close the tab.",
      ),
      el("label", { class: "field" }, "Key", el("input", input)),
    ],
    answers: [["use", "Continue"]],
    async check({ key }) {
      const response = await send("GET", "v1/models", key.trim(), { query: { limit: 1 } }).catch(() => null);
      if (!response?.ok) return response?.status === 401 ? "That key was not accepted." : NO_ANSWER;
      sessionStorage.setItem(STORED_KEY, key.trim());
      refresh();
    },
  }).then((given) => {
    asking = null;
    return given !== null;
  });
  return asking;
}
