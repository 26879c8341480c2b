// What the server holds, kept current.

import { pathOf, wholeList } from "./api.js";
import { get, reply } from "./replies.js";

const POLL_MS = { training: 300, list: 2000, idle: 15_000 };

/** @type {(trained: Trained) => boolean} */
export const isRunning = ({ status }) => status === "queued" || status === "training";

/** @type {() => {models: Model[], series: Series[], networks: Network[]}} */
export const stored = () =>
  reply(
    "all that is stored",
    async (signal) => {
      const [models, series, networks] = await Promise.all(
        ["models", "series", "networks"].map((kind) => wholeList(`v1/${kind}`, kind, { signal })),
      );
      return /** @type {ReturnType<typeof stored>} */ ({ models, series, networks });
    },
    { every: ({ models, networks }) => ([...models, ...networks].some(isRunning) ? POLL_MS.list : POLL_MS.idle) },
  );

/** @type {<T extends Trained>(kind: "models" | "networks", name: string) => T} */
export const trained = (kind, name) =>
  get(pathOf(kind, name), {}, { every: (one) => (isRunning(one) ? POLL_MS.training : POLL_MS.idle) });

/** @type {(name: string) => Series} */
export const seriesNamed = (name) => get(pathOf("series", name), {}, { every: () => POLL_MS.idle });
