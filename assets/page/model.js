// A stored model: its training while that lasts, then its forecast, backtest and settings.

import { call, modelPath, request, seriesPath } from "./api.js";
import { backtestCard } from "./backtest.js";
import { button, card, el, fill, problem, warnings } from "./dom.js";
import { forecastCard, keyPicker } from "./forecast.js";
import { addressed, modelLink, showLibrary } from "./library.js";
import { readingFacts, readingForm } from "./reading.js";
import { downloadButton, shareCard } from "./share.js";
import { followTraining, horizonForm, settingsCard } from "./training.js";
import { lastUpload } from "./upload.js";

export function modelView(name, open, signal) {
  const path = modelPath(name);
  const [errors, training, results] = [0, 1, 2].map(() => el("div", { class: "stack" }));
  const download = downloadButton(name, errors);
  const attempt = (work) => {
    fill(errors);
    return work().catch(
      (error) => signal.aborted || fill(errors, problem(error.message)).scrollIntoView({ block: "nearest" }),
    );
  };

  /** The version that serves stays on show while the next one trains. */
  async function refresh() {
    let model = await call("GET", path, { signal });
    const ending = followTraining(model, training, signal);
    if (model.version && !results.firstChild && model.status !== "ready") await showResults(model);
    model = await ending;
    showLibrary();
    if (model.status !== "ready") fill(errors, problem(model.error ?? "The training was canceled."));
    await showResults(model);
  }

  async function showResults(model) {
    const series = await call("GET", seriesPath(model.series), { signal });
    const train = (options) =>
      attempt(async () => {
        await call("POST", `${path}/train`, { body: JSON.stringify({ ...options, reset: true }), signal });
        if (scrollY > innerHeight / 2) scrollTo(0, 0);
        await refresh();
      });
    const [forecast, backtest, share] = [0, 1, 2].map(() => el("div", { class: "stack" }));
    const details = el("div", { class: "pair" }, readingCard(model, series, open), settingsCard(model, train));
    const failed = (error) => problem(error.message);
    let latest = 0;

    async function showKey(key) {
      const turn = ++latest;
      signal.throwIfAborted();
      history.replaceState(null, "", modelLink(name, key));
      const loading = [forecastCard(model, key, signal), backtestCard(model, series.frequency, key, signal)];
      const cards = await Promise.all(loading.map((card) => card.catch(failed)));
      if (turn !== latest) return;
      fill(forecast, cards[0]);
      fill(backtest, cards[1]);
      fill(share, shareCard(name, key, series.start != null));
    }

    let picker = null;
    try {
      if (model.version && series.by.length) picker = await keyPicker(name, addressed("key"), showKey, signal);
      if (model.version) await showKey(picker?.key);
    } catch (error) {
      fill(forecast, failed(error));
    }
    download.disabled = !model.version;
    fill(
      results,
      el("div", { class: "heading" }, picker?.element, horizonForm(model, series.frequency, train)),
      forecast,
      backtest,
      details,
      share,
    );
  }

  const remove = () =>
    attempt(async () => {
      if (!confirm(`Delete the model ${name}?`)) return;
      const { series } = await call("GET", path);
      await request("DELETE", path);
      if (confirm(`Delete its data, the series ${series}, as well? It is kept if another model uses it.`)) {
        await request("DELETE", seriesPath(series)).catch((error) => error.status === 409 || Promise.reject(error));
      }
      location.hash = "";
    });

  download.disabled = true;
  attempt(refresh);
  return el(
    "div",
    { class: "stack" },
    el(
      "header",
      { class: "heading" },
      el("h1", {}, name),
      el("div", { class: "actions" }, download, button("Delete", remove, { class: "danger" })),
    ),
    errors,
    training,
    results,
  );
}

function readingCard(model, series, open) {
  const upload = lastUpload?.model === model.name && lastUpload;
  return card(
    "How the data was read",
    readingFacts(series),
    warnings(series.warnings),
    upload &&
      el(
        "details",
        {},
        el("summary", {}, "Read it another way"),
        readingForm(upload.options, series.read.columns, (options) => open({ ...upload, options })),
      ),
  );
}
