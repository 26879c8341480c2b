// Ways to take a forecast elsewhere.

import { hasKey, request, url } from "../core/api.js";
import { button, card, muted, notice } from "../core/controls.js";
import { ask } from "../core/dialog.js";
import { el } from "../core/dom.js";
import { act } from "../core/state.js";
import { count } from "../core/words.js";
import { routeOf } from "./subject.js";

/** @type {(subject: Subject) => string} */
const everySeries = ({ series }) => `all ${count(series.keys, "series")}`;

/** @type {(subject: Subject, query: Options, format: string, what: string) => Promise<void>} */
export const download = (subject, query, format, what) =>
  act("screen", async () => {
    const response = await request("GET", routeOf(subject, "forecast"), { query: { ...query, format } });
    const href = URL.createObjectURL(await response.blob());
    const name = [subject.model.name, query.key, what].filter(Boolean).join("-");
    Object.assign(document.createElement("a"), { href, download: `${name}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60e3);
  });

/** @type {(subject: Subject) => View} */
export function downloadButton(subject) {
  const { key, isOverview, horizon } = subject;
  /** @type {(value: string, label: string) => View} */
  const option = (value, label) =>
    el(
      "label",
      { class: "check" },
      el("input", { type: "radio", name: "scope", value, checked: value === "one" }),
      label,
    );
  return button("Download", async () => {
    const fields = await ask({
      title: "Download the forecast",
      body: key
        ? [option("one", `Only ${key}`), option("all", `For ${everySeries(subject)}`)]
        : isOverview && muted(`It has ${everySeries(subject)}.`),
      answers: [
        ["xlsx", "Excel"],
        ["csv", "CSV"],
      ],
    });
    if (fields)
      await download(subject, { key: fields.scope === "one" ? key : undefined, horizon }, fields.answer, "forecast");
  });
}

/** @type {(label: string, value: string) => View} */
function copyable(label, value) {
  /** @type {(event: Event & {target: HTMLElement}) => Promise<void>} */
  async function onclick({ target }) {
    target.parentElement?.querySelector("input")?.select();
    // Browsers offer the clipboard only over HTTPS or on localhost.
    const copying = navigator.clipboard?.writeText(value) ?? Promise.reject();
    target.dataset.done = await copying.then(
      () => "Copied",
      () => "Selected",
    );
    setTimeout(() => delete target.dataset.done, 1500);
  }
  const controls = [
    el("input", { readonly: true, value, "aria-label": label }),
    el("button", { type: "button", onclick }, "Copy"),
  ];
  return el("div", { class: "field" }, label, el("div", { class: "copyable" }, controls));
}

/** No line holds a key itself, since lines get pasted into chats and tickets. @type {(subject: Subject) => View} */
export function shareCard(subject) {
  const { model, series, key, isOverview } = subject;
  const horizon = Number(subject.horizon) === model.horizon ? undefined : subject.horizon;
  /** @type {(query?: Options) => string} */
  const address = (query) => url(routeOf(subject, "forecast"), { key, horizon, ...query });
  const authorization = hasKey() ? '-H "Authorization: Bearer $LAGCAST_READ_KEY" ' : "";
  const metric = `${model.name.replace(/^\d|\W/g, "_")}:predicted${key ? `{key=${JSON.stringify(key)}}` : ""}`;
  return card(
    "share",
    "Use it elsewhere",
    muted(
      "These addresses stay the same, and follow the data as it is added. ",
      key ? `They give only ${key}.` : isOverview && `They give ${everySeries(subject)}.`,
    ),
    hasKey() &&
      notice(
        "This server needs a key. In the address, put its read key in place of READ_KEY. ",
        "Where a program asks for a password, as Excel and Grafana do, give a key with any user name.",
      ),
    copyable("CSV, for Excel and Sheets", address({ format: "csv", token: hasKey() ? "READ_KEY" : undefined })),
    copyable("JSON, with curl", `curl ${authorization}'${address().replaceAll("'", "%27")}'`),
    series.start && copyable(`Grafana, with the data source ${url("prometheus")}`, metric),
  );
}
