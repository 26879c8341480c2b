// A chart of rows: actual values, forecasts and their bands, read by pointer or by arrow keys.

import { el, facts, fill, svg } from "./dom.js";
import { timeTicks, valueTicks } from "./ticks.js";
import { number, range, when } from "./words.js";

const LEVELS = [95, 80];
const MARGIN = { top: 10, right: 14, bottom: 28 };

export function chart(rows, frequency, label, size = "tall") {
  const tip = el("div", { class: "tip", role: "status" });
  const canvas = el("div", { class: "canvas" });
  const attributes = {
    class: `chart ${size}`,
    tabindex: 0,
    role: "group",
    "aria-label": `${label}. Arrow keys read it.`,
  };
  const frame = el("div", attributes, canvas, tip);
  let plot;
  let shown = -1;

  function show(place) {
    shown = place;
    const row = rows[place];
    fill(plot.cursor, row && cursor(row, plot));
    fill(tip, row && describe(row, frequency));
    if (!row) return;
    const x = plot.x(row.index);
    tip.style.left = `${Math.max(0, x > frame.clientWidth / 2 ? x - tip.offsetWidth - 12 : x + 12)}px`;
  }

  function point(event) {
    const x = event.clientX - frame.getBoundingClientRect().left;
    const after = rows.findIndex((row) => plot.x(row.index) >= x);
    const isEarlierNearer = after > 0 && 2 * x < plot.x(rows[after].index) + plot.x(rows[after - 1].index);
    show(after < 0 ? rows.length - 1 : after - isEarlierNearer);
  }

  frame.onpointermove = frame.onpointerdown = point;
  frame.onpointerleave = (event) => event.pointerType === "mouse" && show(-1);
  frame.onblur = () => show(-1);
  frame.onfocus = () => shown < 0 && show(rows.findIndex((row) => row.value != null));
  frame.onkeydown = (event) => {
    const place = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 0, End: rows.length - 1 }[event.key];
    if (place === undefined) return;
    event.preventDefault();
    if (rows[place]) show(place);
  };
  new ResizeObserver(() => {
    if (!frame.clientWidth) return;
    plot = draw(rows, frame.clientWidth, frame.clientHeight);
    fill(canvas, plot.picture);
  }).observe(frame);

  const names = { actual: "Actual", value: "Forecast", inner: "80% range", outer: "95% range" };
  const legend = Object.entries(names).map(([kind, name]) => el("li", { class: kind }, name));
  return el("figure", {}, frame, el("ul", { class: "legend" }, legend));
}

function draw(rows, width, height) {
  const numbers = rows.flatMap((row) => [row.actual, row.value, row.lo_95, row.hi_95]).filter((value) => value != null);
  const [least, most] = [Math.min, Math.max].map((pick) => numbers.reduce((a, b) => pick(a, b)));
  const levels = valueTicks(least, most, height / 42);
  const left = 14 + 7 * Math.max(...levels.map(({ label }) => label.length));
  const [top, right, bottom] = [MARGIN.top, width - MARGIN.right, height - MARGIN.bottom];
  const x = scale(rows[0].index, rows.at(-1).index, left, right);
  const y = scale(levels[0].value, levels.at(-1).value, bottom, top);
  const trace = (run, name) => run.map((row) => `${x(row.index).toFixed(1)},${y(row[name]).toFixed(1)}`).join(" ");
  // A run of one point is traced twice, which a round line cap draws as a dot.
  const line = (name) => (run) =>
    svg("polyline", { class: `line ${name}`, points: trace(run.length > 1 ? run : [run[0], run[0]], name) });
  const band = (level) => (run) =>
    svg("polygon", { class: "band", points: `${trace(run, `hi_${level}`)} ${trace(run.toReversed(), `lo_${level}`)}` });

  const now = rows.find((row, i) => row.value == null && rows[i + 1]?.value != null);
  const forecasts = runs(rows, "value");
  // The forecast fans out from the last actual value.
  if (now?.actual != null) {
    const names = ["value", ...LEVELS.flatMap((level) => [`lo_${level}`, `hi_${level}`])];
    forecasts[0].unshift({ index: now.index, ...Object.fromEntries(names.map((name) => [name, now.actual])) });
  }
  const cursor = svg("g");
  const picture = svg(
    "svg",
    { width, height, "aria-hidden": "true" },
    now && svg("rect", { class: "ahead", x: x(now.index), y: top, width: right - x(now.index), height: bottom - top }),
    levels.map(({ value, label }) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, label),
    ]),
    timeTicks(rows, Math.floor(width / 100)).map(({ value, label }) => [
      svg("line", { class: "grid", x1: x(value), x2: x(value), y1: bottom, y2: bottom + 5 }),
      svg("text", { x: Math.min(x(value), width - 3.5 * label.length), y: height - 7, "text-anchor": "middle" }, label),
    ]),
    LEVELS.map((level) => forecasts.map(band(level))),
    runs(rows, "actual").map(line("actual")),
    forecasts.map(line("value")),
    cursor,
  );
  return { picture, cursor, x, y, top, bottom };
}

const scale = (first, last, start, end) => (value) => start + ((value - first) / (last - first || 1)) * (end - start);

/** The stretches of consecutive rows that have a number under `name`. */
function runs(rows, name) {
  const found = [];
  for (const row of rows.filter((row) => row[name] != null)) {
    if (found.at(-1)?.at(-1).index === row.index - 1) found.at(-1).push(row);
    else found.push([row]);
  }
  return found;
}

function cursor(row, { x, y, top, bottom }) {
  const dot = (name) =>
    row[name] != null && svg("circle", { class: `dot ${name}`, cx: x(row.index), cy: y(row[name]), r: 4.5 });
  return [
    svg("line", { class: "cursor", x1: x(row.index), x2: x(row.index), y1: top, y2: bottom }),
    dot("actual"),
    dot("value"),
  ];
}

function describe(row, frequency) {
  const isForecast = row.value != null;
  return [
    el("strong", {}, when(row, frequency)),
    facts([
      ["Actual", row.actual != null ? number(row.actual) : !isForecast && "missing"],
      ["Forecast", isForecast && number(row.value)],
      ...LEVELS.toReversed().map((level) => [`${level}%`, isForecast && range(row, level)]),
    ]),
  ];
}

/** A line with no axes, stretched to fill its box. */
export function sparkline(values) {
  const x = scale(0, values.length - 1, 0, 100);
  const y = scale(Math.min(...values), Math.max(...values), 100, 0);
  const points = values.map((value, i) => `${x(i)},${y(value)}`).join(" ");
  const attributes = { class: "sparkline", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" };
  return svg("svg", attributes, svg("polyline", { class: "line", points }));
}
