// Where a chart's axes are labelled.

import { day, when } from "../core/words.js";

/** @typedef {{value: number, label: string}} Tick */

/** Round numbers that cover `least` to `most`. @type {(least: number, most: number, wanted: number) => Tick[]} */
export function valueTicks(least, most, wanted) {
  const size = Math.max(Math.abs(least), Math.abs(most));
  if (most - least <= size * 1e-12) [least, most] = size ? [least - size / 10, most + size / 10] : [0, 1];
  const rough = (most - least) / wanted;
  const power = Math.floor(Math.log10(rough));
  const step = ([1, 2, 5].find((digit) => digit * 10 ** power >= rough) ?? 10) * 10 ** power;
  const first = Math.floor(least / step);
  const digits = Math.min(Math.max(Math.ceil(Math.log10(size || 1)) - power + 1, 1), 17);
  const notation = size >= 1e15 || power < -6 ? "scientific" : size >= 1e5 && digits <= 4 ? "compact" : "standard";
  return Array.from({ length: Math.ceil(most / step) - first + 1 }, (_, i) => {
    const value = (first + i) * step;
    return { value, label: value.toLocaleString(undefined, { notation, maximumSignificantDigits: digits }) };
  });
}

/** A calendar unit begins where this many leading characters of the stamp change.
 * @type {[number, (stamp: string, steps: Steps) => string][]} */
const CALENDAR_UNITS = [
  [4, (stamp) => stamp.slice(0, 4)],
  [7, (timestamp, { frequency }) => when({ timestamp, index: 0 }, { frequency: frequency === "P3M" ? "P3M" : "P1M" })],
  [10, (stamp) => day(stamp, { month: "short", day: "numeric" })],
  [13, (stamp) => `${day(stamp, { weekday: "short" })} ${stamp.slice(11, 16)}`],
  [16, (stamp) => stamp.slice(11, 16)],
  [23, (stamp) => stamp.slice(11, 19)],
];

/** At most `wanted` of the rows' indexes, where the coarsest unit that fits begins.
 * @type {(rows: Row[], steps: Steps, wanted: number) => Tick[]} */
export function timeTicks(rows, steps, wanted) {
  const stamps = rows.map((row) => row.timestamp ?? "");
  for (const [length, label] of stamps[0] ? CALENDAR_UNITS : []) {
    const starts = [...stamps.keys()].filter((i) => i > 0 && !stamps[i].startsWith(stamps[i - 1].slice(0, length)));
    if (starts.length < Math.min(wanted > 4 ? 3 : 2, rows.length - 1)) continue;
    const stride = Math.ceil(starts.length / wanted);
    return starts
      .filter((_, i) => i % stride === 0)
      .map((i) => ({ value: rows[i].index, label: label(stamps[i], steps) }));
  }
  const [first, last] = [rows[0].index, rows[rows.length - 1].index];
  return valueTicks(first, last, wanted).filter(
    ({ value }) => Number.isInteger(value) && value >= first && value <= last,
  );
}
