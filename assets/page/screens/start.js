// The first screen.

import { sparkline } from "../chart/plot.js";
import { actions, button, card, field, filePicker, form, muted, withValue } from "../core/controls.js";
import { el } from "../core/dom.js";
import { change, state } from "../core/state.js";
import { EXAMPLES } from "../files/examples.js";
import { openFile, openText } from "../files/open.js";

const examples = EXAMPLES.map(({ name, title, about, table }) => {
  const rows = table();
  const file = new File([rows.map((row) => row.join(",")).join("\n")], `${name}.csv`);
  const picture = sparkline(rows.slice(1, 85).map((row) => Number(row.at(-1))));
  return button([picture, title, el("span", { class: "muted" }, about)], () => openFile(file));
});

export function startScreen() {
  const typed = el("textarea", {
    name: "text",
    rows: 7,
    required: true,
    placeholder: "month,sales\n2024-01,120\n2024-02,131",
    value: state.typed,
    oninput: withValue((typed) => change({ typed })),
  });
  return el(
    "div",
    { class: "stack narrow" },
    el(
      "header",
      { class: "hero" },
      el("h1", {}, "See where your numbers are heading"),
      muted("Give it a history, and get a forecast with ranges and a test against the past."),
    ),
    el(
      "section",
      { class: "card drop" },
      el("h2", {}, "Drop a file here, or paste cells from a spreadsheet"),
      muted("CSV, Excel or JSON, just as you saved it. It goes to this server and nowhere else."),
      filePicker("Choose a file", openFile, "primary"),
      el(
        "details",
        { open: state.typed ? true : undefined },
        el("summary", {}, "Type or paste instead"),
        form(
          () => openText(state.typed),
          field("Rows of a date and a value, or just values", typed),
          actions(el("button", {}, "Continue")),
        ),
      ),
    ),
    el("h2", {}, "Or try a generated example"),
    el("div", { class: "examples" }, examples),
  );
}

export const lostFileScreen = () =>
  card(
    "lost",
    "Choose the file again",
    muted("A browser lets go of a file when the page is loaded anew."),
    actions(filePicker("Choose a file", openFile, "primary")),
  );
