// Ways to take a forecast elsewhere.

import { hasKey, modelPath, request, url } from "./api.js";
import { button, card, el, fill, problem } from "./dom.js";

const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function downloadButton(name, errors) {
  return button("Download CSV", async () => {
    try {
      const response = await request("GET", `${modelPath(name)}/forecast`, { query: { format: "csv" } });
      const href = URL.createObjectURL(await response.blob());
      el("a", { href, download: `${name}-forecast.csv` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60e3);
    } catch (error) {
      fill(errors, problem(error.message));
    }
  });
}

/** No line holds the key itself, since lines get pasted into chats and tickets. */
export function shareCard(name, key, isStamped) {
  const address = (format) => url(`${modelPath(name)}/forecast`, { format, key });
  const authorization = hasKey() ? '-H "Authorization: Bearer $LAGCAST_READ_KEY" ' : "";
  const metric = name.replace(/^\d|\W/g, "_");
  return card(
    "Use it elsewhere",
    el("p", { class: "muted" }, "These addresses stay the same, and follow the series as new points arrive."),
    copyable("CSV, for Excel and Sheets", address("csv")),
    copyable("JSON, with curl", `curl ${authorization}${shellQuoted(address(null))}`),
    isStamped &&
      copyable(
        `Grafana, with the data source ${url("prometheus")}`,
        `${metric}:predicted${key == null ? "" : `{key=${JSON.stringify(key)}}`}`,
      ),
  );
}

function copyable(label, text) {
  const input = el("input", { readonly: true, value: text, "aria-label": label });
  const copy = button(
    "Copy",
    async () => {
      input.select();
      // Browsers offer the clipboard only over HTTPS or on localhost.
      copy.textContent = await (navigator.clipboard?.writeText(text) ?? Promise.reject()).then(
        () => "Copied",
        () => "Selected",
      );
      setTimeout(() => (copy.textContent = "Copy"), 1500);
    },
    { "aria-live": "polite" },
  );
  return el("div", { class: "field" }, label, el("div", { class: "copyable" }, input, copy));
}
