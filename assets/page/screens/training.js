// A training as it runs or as it failed, for a model or a network.

import { sparkline } from "../chart/plot.js";
import { pathOf, write } from "../core/api.js";
import { button, card, heading, notice, problem } from "../core/controls.js";
import { el } from "../core/dom.js";
import { plain } from "../core/messages.js";
import { act } from "../core/state.js";
import { isRunning } from "../core/stored.js";

/** On a logarithmic scale, where the later epochs still show. @type {(losses: number[] | undefined) => Child} */
function lossCurve(losses) {
  const logs = (losses ?? []).filter((loss) => loss > 0).map(Math.log);
  return logs.length > 1 && el("div", { class: "field" }, "Error so far, on a log scale", sparkline(logs));
}

/** @type {(kind: "models" | "networks", one: Trained) => Child} */
export function trainingState(kind, one) {
  const path = pathOf(kind, one.name);
  /** @type {(step: string, news?: string[]) => () => void} */
  const order = (step, news) => () => act("screen", () => write("POST", `${path}/${step}`).then(() => ({ news })));
  if (isRunning(one)) {
    const title =
      one.status === "queued" ? "Waiting for its turn" : `Training, ${Math.floor(100 * one.progress)}% done`;
    const cancel = order("cancel", one.version ? ["The training was cancelled. The model is as it was before."] : []);
    return card(
      "training",
      heading(title, button("Cancel", cancel)),
      el("progress", { "aria-label": "Training", value: one.progress }),
      lossCurve(one.live_loss),
    );
  }
  const cause = one.error ? `The training failed. ${plain(one.error)}` : "The training was cancelled.";
  if (one.version) return one.status === "failed" && notice(cause, " This is the version from before it.");
  return problem(cause, " ", button("Train again", order("train"), { class: "link" }));
}
