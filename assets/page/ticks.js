// Where a chart's axes are labelled.

import { day } from "./words.js";

/** Round numbers that cover `least` to `most`, as {value, label}. */
export function valueTicks(least, most, wanted) {
  const size = Math.max(Math.abs(least), Math.abs(most));
  if (most - least <= size * 1e-12) [least, most] = size ? [least - size / 10, most + size / 10] : [0, 1];
  const rough = (most - least) / wanted;
  const power = Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** power).find((candidate) => candidate >= rough);
  const first = Math.floor(least / step);
  const digits = Math.min(Math.max(Math.ceil(Math.log10(size || 1)) - power + 1, 1), 17);
  const notation = size >= 1e15 || power < -6 ? "scientific" : size >= 1e6 && digits <= 4 ? "compact" : "standard";
  return Array.from({ length: Math.ceil(most / step) - first + 1 }, (_, i) => {
    const value = (first + i) * step;
    return { value, label: value.toLocaleString(undefined, { notation, maximumSignificantDigits: digits }) };
  });
}

// A calendar unit begins where this many leading characters of the stamp change.
const CALENDAR_UNITS = [
  [4, (stamp) => stamp.slice(0, 4)],
  [7, (stamp) => day(stamp, { month: "short", year: "numeric" })],
  [10, (stamp) => day(stamp, { month: "short", day: "numeric" })],
  [13, (stamp) => `${day(stamp, { weekday: "short" })} ${stamp.slice(11, 16)}`],
  [16, (stamp) => stamp.slice(11, 16)],
  [23, (stamp) => stamp.slice(11, 19)],
];

/** At most `wanted` of the rows, as {value: index, label}, where the coarsest unit that fits begins. */
export function timeTicks(rows, wanted) {
  for (const [length, label] of rows[0].timestamp ? CALENDAR_UNITS : []) {
    const starts = rows.filter((row, i) => i > 0 && !row.timestamp.startsWith(rows[i - 1].timestamp.slice(0, length)));
    if (starts.length < Math.min(wanted > 4 ? 3 : 2, rows.length - 1)) continue;
    const stride = Math.ceil(starts.length / wanted);
    return starts.filter((_, i) => i % stride === 0).map((row) => ({ value: row.index, label: label(row.timestamp) }));
  }
  const [first, last] = [rows[0].index, rows.at(-1).index];
  return valueTicks(first, last, wanted).filter(
    ({ value }) => Number.isInteger(value) && value >= first && value <= last,
  );
}
