// Stores a file: as a new forecast, as more rows for one, or in place of its data.

import { json, pathOf, write } from "../core/api.js";
import { ask } from "../core/dialog.js";
import { el } from "../core/dom.js";
import { plain } from "../core/messages.js";
import { act, go, here, state } from "../core/state.js";
import { count, spanOf } from "../core/words.js";

/** @type {(series: Series) => string} */
const extent = (series) => `${count(series.points - series.missing, "value")}, ${spanOf(series)}`;

/** @type {(series: string, name: string, holidays?: string) => Promise<Place>} */
export async function createModel(series, name, holidays) {
  await write("POST", "v1/models", { query: { series, name, holidays } });
  return { model: name };
}

/** @type {(file: File, options: Options, fields: Fields) => Promise<void>} */
export const createForecast = (file, options, { name, holidays }) =>
  act("store", async () => {
    const id = here().file ?? "";
    await write("POST", "v1/series", { query: { ...options, name }, body: file });
    state.sources.set(name, id);
    try {
      return { place: await createModel(name, name, holidays) };
    } catch (error) {
      // The data is stored by now, and its own screen can start the model.
      go({ series: name });
      throw error;
    }
  });

/** A training that was cancelled or failed has left its settings behind, and those must not run unasked.
 * @type {(name: string) => Promise<string>} */
async function trainAgain(name) {
  /** @type {Model} */
  const model = await json("GET", pathOf("models", name));
  if (model.version && ["canceled", "failed"].includes(model.status)) {
    return "The model was not trained again, since its last training did not finish: see Settings.";
  }
  return write("POST", `${pathOf("models", name)}/train`).then(
    () => "The model keeps its settings and its addresses.",
    (error) => `The model was not trained again. ${plain(error.message)}`,
  );
}

/** @type {(file: File, options: Options, model: Model) => Promise<void>} */
export const addRows = (file, options, model) =>
  act("store", async () => {
    // Pressing again after a lost reply must not add a ledger's rows twice.
    const headers = { "Idempotency-Key": `${here().file}-${model.series}` };
    /** @type {Series} */
    const series = await write("POST", `${pathOf("series", model.series)}/points`, {
      query: options,
      body: file,
      headers,
    });
    const notes = series.warnings.map(({ message }) => plain(message));
    const news = [`The data now covers ${spanOf(series)}.`, await trainAgain(model.name), ...notes];
    return { place: { model: model.name }, news };
  });

/** `read` is the file as `options` read it. @type {(file: File, options: Options, read: Series, model: Model) => Promise<void>} */
export const replaceData = (file, options, read, model) =>
  act("store", async () => {
    const [id, path] = [here().file ?? "", pathOf("series", model.series)];
    /** @type {Series} */
    const stored = await json("GET", path);
    const agreed = await ask({
      title: `Replace the data of ${model.name}?`,
      body: [
        el("p", {}, `It has ${extent(stored)}. All of them go, with any that were added since the first file.`),
        el("p", {}, `This file has ${extent(read)}. The model keeps its settings.`),
      ],
      answers: [["replace", "Replace the data"]],
      isDangerous: true,
    });
    if (!agreed) return;
    await write("PUT", path, { query: options, body: file });
    state.sources.set(model.series, id);
    return { place: { model: model.name }, news: ["The data was replaced.", await trainAgain(model.name)] };
  });
