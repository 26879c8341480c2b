// All that the page knows, apart from the server's replies. What is on show is in the address, so that Back, a reload
// and a link all work; the rest is in `state`. Every change draws the whole page again.

export const state = {
  /** Files that were dropped or typed, by the id that the address gives. @type {Map<string, File>} */
  files: new Map(),
  /** The id of the file that each series was read from. @type {Map<string, string>} */
  sources: new Map(),
  typed: "",
  librarySearch: "",
  libraryShown: 50,
  /** The name of the action under way. */
  busy: "",
  /** Why the last action failed. @type {{action: string, error: Error} | null} */
  failure: null,
  /** What the last action has to tell. @type {string[]} */
  news: [],
  /** Raised when replies may be out of date. */
  revision: 0,
};

let draw = () => {};
let isDue = false;

/** @type {(changes?: Partial<typeof state>) => void} */
export function change(changes) {
  Object.assign(state, changes);
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

const moved = () => change({ failure: null, news: [] });
export const refresh = () => change({ revision: state.revision + 1 });

/** @type {(drawPage: () => void) => void} */
export function start(drawPage) {
  draw = drawPage;
  addEventListener("hashchange", moved);
  change();
}

/** @type {() => Place} */
export const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** A part of the address that is JSON. A link that was cut short has lost it.
 * @type {<T>(name: string, otherwise: T) => T} */
export function parsed(name, otherwise) {
  try {
    return JSON.parse(here()[name] ?? "");
  } catch {
    return otherwise;
  }
}

/** @type {(place: Place) => string} */
export const link = (place) =>
  `#${new URLSearchParams(Object.entries(place).flatMap(([name, value]) => (value ? [[name, value]] : [])))}`;

/** A step that Back undoes. @type {(place: Place) => void} */
export function go(place) {
  history.pushState(null, "", link(place));
  moved();
}

/** Changes how the same thing is shown, which is not a step for Back. @type {(changes: Place) => void} */
export function amend(changes) {
  history.replaceState(null, "", link({ ...here(), ...changes }));
  change({ failure: null });
}

/** Runs one action at a time. `work` may say where to go next, which holds unless the user has moved on.
 * @type {(action: string, work: () => Promise<{place?: Place, news?: string[]} | void>) => Promise<void>} */
export async function act(action, work) {
  if (state.busy) return;
  const from = location.hash;
  change({ busy: action, failure: null, news: [] });
  try {
    const { place, news = [] } = (await work()) ?? {};
    if (place && location.hash === from) go(place);
    change({ news });
  } catch (error) {
    change({ failure: { action, error: /** @type {Error} */ (error) } });
  }
  change({ busy: "" });
}

/** Gives the id for the address. @type {(file: File) => string} */
export function hold(file) {
  const id = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  state.files.set(id, file);
  return id;
}
