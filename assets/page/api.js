// Calls to the server, and the key that they may need.

const STORED_KEY = "lagcast-key";
let asking = null;

export const hasKey = () => sessionStorage.getItem(STORED_KEY) !== null;

/** Paths are relative to the page, so that it works under a proxy's prefix too. */
export function url(path, query = {}) {
  const address = new URL(path, document.baseURI);
  address.search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  return address.href;
}

export const modelPath = (name) => `v1/models/${encodeURIComponent(name)}`;
export const seriesPath = (name) => `v1/series/${encodeURIComponent(name)}`;

/** Throws an Error that carries the problem's `status`, `code` and `choices`. */
export async function request(method, path, { query, body, headers, signal } = {}) {
  for (;;) {
    const key = sessionStorage.getItem(STORED_KEY);
    // The server leaves out its Basic challenge for this header, or the browser would show a dialog of its own.
    const sent = { "X-Requested-With": "fetch", ...headers, ...(key && { Authorization: `Bearer ${key}` }) };
    const response = await fetch(url(path, query), { method, body, headers: sent, signal }).catch((error) => {
      throw signal?.aborted ? error : new Error("The server did not answer. Check that it is running, and try again.");
    });
    if (response.ok) return response;
    const { detail, code, choices } = await response.json().catch(() => ({}));
    const needsKey = response.status === 401 || (response.status === 403 && key);
    if (needsKey && (key !== sessionStorage.getItem(STORED_KEY) || (await askForKey(key, response.status)))) continue;
    const error = new Error(detail ?? `The server answered with status ${response.status}.`);
    throw Object.assign(error, { status: response.status, code, choices });
  }
}

export const call = async (method, path, options) => (await request(method, path, options)).json();

/** Calls `create` with `stem`, then `stem-2` and so on, until it gives a name and no conflict. */
export async function withFreeName(stem, create) {
  for (let attempt = 1; attempt <= 200; attempt++) {
    const name = await create(attempt === 1 ? stem : `${stem}-${attempt}`).catch((error) => {
      if (error.status !== 409) throw error;
    });
    if (name) return name;
  }
  throw new Error(`Too many names like ${stem} are in use. Rename the file.`);
}

/** Requests that are refused together share one dialog. Resolves to whether a key was given. */
function askForKey(refused, status) {
  asking ??= new Promise((resolve) => {
    const [dialog, reason, input] = ["key-dialog", "key-reason", "key"].map((id) => document.getElementById(id));
    if (status === 403) reason.textContent = "That key only reads. This needs the server's API key.";
    else reason.textContent = refused ? "That key was not accepted." : "It is kept in this tab until you close it.";
    dialog.returnValue = "";
    dialog.onclose = () => {
      if (dialog.returnValue) sessionStorage.setItem(STORED_KEY, input.value.trim());
      input.value = "";
      asking = null;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return asking;
}
