// The list of stored models.

import { call } from "./api.js";
import { button, el, fill } from "./dom.js";

const PAGE = 50;
const nav = document.getElementById("library");
let latest = 0;

export const modelLink = (model, key) => `#${new URLSearchParams({ model, ...(key != null && { key }) })}`;

/** The `model` or the `key` that the page's address names. */
export const addressed = (part) => new URLSearchParams(location.hash.slice(1)).get(part);

export async function showLibrary(earlier = [], after = null) {
  const turn = ++latest;
  const page = await call("GET", "v1/models", { query: { limit: PAGE, after } }).catch(() => null);
  if (!page || turn !== latest) return;
  const models = [...earlier, ...page.models];
  const current = addressed("model");
  const item = ({ name, status }) =>
    el(
      "li",
      {},
      el(
        "a",
        { href: modelLink(name), "aria-current": name === current && "page" },
        el("span", {}, name),
        status !== "ready" && el("span", { class: `status ${status}` }, status),
      ),
    );
  fill(
    nav,
    models.length > 0 && [
      el("h2", {}, "Models"),
      el("ul", {}, models.map(item)),
      page.next && button("Show more", () => showLibrary(models, page.next)),
    ],
  );
}
