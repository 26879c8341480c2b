// Shows the view that the address names: a model, or the start.

import { fill } from "./dom.js";
import { addressed, showLibrary } from "./library.js";
import { modelView } from "./model.js";
import { startView, uploadView } from "./upload.js";

const view = document.getElementById("view");
let leaving = new AbortController();

/** `build` is given a signal that aborts when its view is left. */
function show(title, build) {
  leaving.abort();
  leaving = new AbortController();
  document.title = title ? `${title} · lagcast` : "lagcast";
  fill(view, build(leaving.signal));
  view.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function open(upload) {
  if (location.hash) history.pushState(null, "", location.pathname);
  show(upload.file.name, (signal) => uploadView(upload, signal));
}

function route() {
  const name = addressed("model");
  show(name, (signal) => (name ? modelView(name, open, signal) : startView(open)));
  showLibrary();
}

addEventListener("hashchange", route);
// With no hash to change, a link to the start raises no event.
for (const link of document.querySelectorAll('a[href="#"]')) link.onclick = () => void (location.hash || route());

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  open({ file });
});
addEventListener("paste", (event) => {
  if (!view.querySelector(".drop") || event.target.closest?.("input, textarea")) return;
  // Cells copied from a spreadsheet come as text and as a picture.
  const text = event.clipboardData.getData("text/plain");
  const file = text.trim().includes("\n") ? new File([text], "pasted") : event.clipboardData.files[0];
  if (file) open({ file });
});

route();
