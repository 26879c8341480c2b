// Draws rows as lines, with the forecast's bands.

import { el } from "../core/dom.js";
import { timeTicks, valueTicks } from "./ticks.js";

/** @typedef {(value: number) => number} Scale */
/** @typedef {{marks: Child, x: Scale, y: Scale, top: number, bottom: number}} Plot */

export const LEVELS = [80, 95];
const BAND_FIELDS = LEVELS.flatMap((level) => [`lo_${level}`, `hi_${level}`]);
const MARGIN = { top: 10, right: 14, bottom: 28 };

/** @type {(first: number, last: number, start: number, end: number) => Scale} */
const scale = (first, last, start, end) => (value) => start + ((value - first) / (last - first || 1)) * (end - start);

/** @type {(lines: Line[]) => boolean} */
export const hasBands = (lines) => lines.some(({ field }) => field === "value");

/** The stretches of consecutive rows that have a number under `field`. @type {(rows: Row[], field: string) => Row[][]} */
function runs(rows, field) {
  /** @type {Row[][]} */
  const found = [];
  for (const row of rows.filter((row) => row[field] != null)) {
    if (found.at(-1)?.at(-1)?.index === row.index - 1) found.at(-1)?.push(row);
    else found.push([row]);
  }
  return found;
}

/** @type {(spec: ChartSpec, width: number, height: number) => Plot} */
export function plot({ rows, steps, lines, marks = [] }, width, height) {
  const fields = [...lines.map(({ field }) => field), ...(hasBands(lines) ? BAND_FIELDS : [])];
  const numbers = rows.flatMap((row) => fields.flatMap((field) => row[field] ?? []));
  const [least, most] = [Math.min, Math.max].map((pick) => numbers.reduce((a, b) => pick(a, b), numbers[0] ?? 0));
  const levels = valueTicks(least, most, height / 42);
  const left = 14 + 7 * Math.max(...levels.map(({ label }) => label.length));
  const [top, right, bottom] = [MARGIN.top, width - MARGIN.right, height - MARGIN.bottom];
  const x = scale(rows[0].index, rows[rows.length - 1].index, left, right);
  const y = scale(levels[0].value, levels[levels.length - 1].value, bottom, top);

  // Forecasts fan out from the last actual value.
  const now = rows.find((row, i) => row.value == null && rows[i + 1]?.value != null);
  const fanned = rows.map((row) =>
    row === now ? { ...row, ...Object.fromEntries(fields.map((field) => [field, row.actual])) } : row,
  );
  /** @type {(run: Row[], field: string) => string} */
  const trace = (run, field) =>
    run.map((row) => `${x(row.index).toFixed(1)},${y(Number(row[field])).toFixed(1)}`).join(" ");
  /** A run of one point is traced twice, which a round line cap draws as a dot. @type {(line: Line) => Child} */
  const line = ({ field, look }) =>
    runs(/** @type {Row[]} */ (fanned), field).map((run) =>
      el("polyline", { class: `line ${look}`, points: trace(run.length > 1 ? run : [run[0], run[0]], field) }),
    );
  /** @type {(level: number) => Child} */
  const band = (level) =>
    runs(/** @type {Row[]} */ (fanned), `lo_${level}`).map((run) =>
      el("polygon", {
        class: "band",
        points: `${trace(run, `hi_${level}`)} ${trace(run.toReversed(), `lo_${level}`)}`,
      }),
    );
  /** @type {(look: string, from: number, to: number) => Child} */
  const shade = (look, from, to) => {
    const [start, end] = [Math.max(x(from), left), Math.min(x(to), right)];
    return (
      end > start &&
      el("rect", { class: look, x: start, y: top, width: Math.max(end - start, 3), height: bottom - top })
    );
  };

  const drawn = [
    now && shade("ahead", now.index, Number.MAX_SAFE_INTEGER),
    marks.map(([from, to]) => shade("incident", from - 0.5, to + 0.5)),
    levels.map(({ value, label }) => [
      el("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
      el("text", { class: "level", x: left - 8, y: y(value) + 4 }, label),
    ]),
    timeTicks(rows, steps, Math.floor(width / 100)).map(({ value, label }) => [
      el("line", { class: "grid", x1: x(value), x2: x(value), y1: bottom, y2: bottom + 5 }),
      el("text", { class: "time", x: Math.min(x(value), width - 3.5 * label.length), y: height - 7 }, label),
    ]),
    hasBands(lines) && LEVELS.map(band),
    // The first lines lie on top, where a plan is the same as the forecast.
    lines.toReversed().map(line),
  ];
  return { marks: drawn, x, y, top, bottom };
}

/** A line with no axes, stretched to fill its box. @type {(values: number[]) => View} */
export function sparkline(values) {
  const x = scale(0, values.length - 1, 0, 100);
  const y = scale(Math.min(...values), Math.max(...values), 100, 0);
  const points = values.map((value, i) => `${x(i)},${y(value)}`).join(" ");
  const props = { class: "sparkline", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" };
  return el("svg", props, el("polyline", { class: "line forecast", points }));
}
