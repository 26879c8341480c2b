// Draws the screen that the address names, and takes files that are dropped or pasted.

import { failureOf, part } from "./core/controls.js";
import { el, patch } from "./core/dom.js";
import { forgetUnread, isServerAway } from "./core/replies.js";
import { here, refresh, start, state } from "./core/state.js";
import { openFile, openText } from "./files/open.js";
import { reviewScreen } from "./files/review.js";
import { updateScreen } from "./files/update.js";
import { library } from "./screens/library.js";
import { modelScreen } from "./screens/model.js";
import { networkScreen } from "./screens/network.js";
import { seriesScreen } from "./screens/series.js";
import { lostFileScreen, startScreen } from "./screens/start.js";

const shell = /** @type {HTMLElement} */ (document.getElementById("shell"));
/** @type {string | undefined} */
let lastScene;

/** @type {(place: Place) => Child} */
function screen({ file: id, update, model, series, network }) {
  const file = state.files.get(id ?? "");
  if (file) return update ? updateScreen(file, update) : reviewScreen(file);
  if (id) return lostFileScreen();
  if (model) return modelScreen(model);
  if (series) return seriesScreen(series);
  return network ? networkScreen(network) : startScreen();
}

start(() => {
  const place = here();
  const { file, update, model, series, network, key } = place;
  const name = state.files.get(file ?? "")?.name ?? model ?? series ?? network;
  document.title = [key, name, "lagcast"].filter(Boolean).join(" · ");
  // What was typed on one screen must not turn up on the next.
  const subject = JSON.stringify([file, update, model, series, network]);
  const main = el(
    "main",
    { class: "stack", key: subject, tabindex: -1 },
    state.news.length > 0 && el("p", { class: "notice news", role: "status" }, state.news.join(" ")),
    failureOf("screen"),
    part(() => screen(place)),
  );
  const list = library();
  const away =
    isServerAway() && el("p", { class: "notice away", role: "status" }, "No answer from the server. Trying again…");
  patch(shell, [main, list, away]);
  forgetUnread();

  const scene = subject + Boolean(key);
  if (scene !== lastScene) {
    shell.querySelector("main")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  lastScene = scene;
});

document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  openFile(file);
});
addEventListener("paste", ({ target, clipboardData }) => {
  if (!clipboardData || (target instanceof Element && target.closest("input, textarea, dialog"))) return;
  // Cells copied from a spreadsheet come as text and as a picture.
  const text = clipboardData.getData("text/plain");
  if (text.trim().includes("\n")) openText(text);
  else if (clipboardData.files[0]) openFile(clipboardData.files[0]);
});
