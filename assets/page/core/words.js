// Numbers, dates and lengths of time as people say them.

const DAY = 86_400;
/** Each unit's letter in ISO 8601, its name and its seconds, from the longest. @type {[string, string, number][]} */
const UNITS = [
  ["Y", "year", 365.25 * DAY],
  ["M", "month", (365.25 * DAY) / 12],
  ["W", "week", 7 * DAY],
  ["D", "day", DAY],
  ["TH", "hour", 3600],
  ["TM", "minute", 60],
  ["TS", "second", 1],
];

/** @type {(value: number) => number} */
const magnitude = (value) => Math.floor(Math.log10(Math.abs(value)));

/** Three significant digits and all before the point, and as many more as show a difference of `gap`.
 * @type {(value: number | null | undefined, gap?: number) => string} */
export function number(value, gap = 0) {
  if (value == null) return "–";
  if (value === 0) return "0";
  const decimals = Math.max(2 - magnitude(value), gap > 0 ? 1 - magnitude(gap) : 0, 0);
  if (Math.abs(value) >= 1e15 || magnitude(value) < -5) return value.toExponential(3);
  return value.toLocaleString(undefined, { maximumFractionDigits: Math.min(decimals, 12) });
}

/** A value as it was given. @type {(value: number) => string} */
export const exact = (value) => number(value, Math.abs(value) * 1e-6);

/** With digits enough to tell it from the row's range. @type {(row: Numbers, field?: string) => string} */
export const figure = (row, field = "value") => number(row[field], Number(row.hi_80) - Number(row.lo_80));

/** @type {(row: Numbers, level: number) => string} */
export const range = (row, level) => `${figure(row, `lo_${level}`)} to ${figure(row, `hi_${level}`)}`;

/** About two digits. @type {(fraction: number) => string} */
export const percent = (fraction) =>
  fraction.toLocaleString(undefined, {
    style: "percent",
    maximumFractionDigits: Math.min(Math.max(-1 - magnitude(fraction), 0), 2),
  });

/** @type {(value: number, write?: (size: number) => string) => string} */
export const signed = (value, write = number) => (value < 0 ? "−" : value > 0 ? "+" : "") + write(Math.abs(value));

/** @type {(amount: number, noun: string) => string} */
export const count = (amount, noun) =>
  `${amount.toLocaleString()} ${noun}${amount === 1 || noun === "series" ? "" : "s"}`;

/** @type {(names: string[]) => string} */
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);

/** @type {(steps: Steps) => {amount: number, unit: string, seconds: number}} */
export function stepOf({ frequency, weekdays }) {
  const [, time = "", amount = "1", letter] = /^P(T?)([\d.]+)([A-Z])$/.exec(frequency ?? "") ?? [];
  const [, unit = frequency ? "period" : "row", seconds = 0] = UNITS.find(([code]) => code === time + letter) ?? [];
  const step = { amount: Number(amount), unit, seconds: seconds * Number(amount) };
  if (frequency === "P3M") return { ...step, amount: 1, unit: "quarter" };
  return weekdays && unit === "day" ? { ...step, unit: "working day" } : step;
}

/** One step: "month", or "15 minutes". @type {(steps: Steps) => string} */
export function oneStep(steps) {
  const { amount, unit } = stepOf(steps);
  return amount === 1 ? unit : count(amount, unit);
}

/** "24 months", or for 96 quarters of an hour "24 hours". @type {(length: number, steps: Steps) => string} */
export function lasting(length, steps) {
  const { amount, unit, seconds } = stepOf(steps);
  const total = length * seconds;
  const larger = UNITS.slice(3, 6).find(
    ([, , size]) => total && seconds < size && total % size === 0 && total > 2 * size,
  );
  return larger ? count(total / larger[2], larger[1]) : count(length * amount, unit);
}

/** "a week", where that many steps make one. @type {(length: number, steps: Steps) => string} */
export function cycle(length, steps) {
  const seconds = (length * stepOf(steps).seconds * 7) / (steps.weekdays?.length ?? 7);
  const unit = UNITS.find(([, , size]) => Math.abs(seconds / size - 1) < 0.01)?.[1];
  return unit ? `the ${unit}` : lasting(length, steps);
}

/** Some `parts` of a stamp's date, on the series' own clock and in the browser's language.
 * @type {(stamp: string, parts: Intl.DateTimeFormatOptions) => string} */
export const day = (stamp, parts) =>
  new Date(stamp.slice(0, 10)).toLocaleDateString(undefined, { ...parts, timeZone: "UTC" });

/** @type {(moment: Moment, steps: Steps) => string} */
export function when({ timestamp, index }, { frequency }) {
  if (!timestamp) return `row ${index}`;
  const [year, month] = [timestamp.slice(0, 4), Number(timestamp.slice(5, 7))];
  // Quarters and years that are not the calendar's go by their month.
  if (frequency === "P3M" && month % 3 !== 2) return `Q${Math.ceil(month / 3)} ${year}`;
  if (frequency === "P1Y" && [1, 12].includes(month)) return year;
  if (/^P\d+[MY]$/.test(frequency ?? "")) return day(timestamp, { month: "short", year: "numeric" });
  const clock = timestamp
    .slice(11)
    .replace(/(\d\d:\d\d):00(?![.\d])/, "$1")
    .replace("Z", " UTC");
  return `${day(timestamp, { dateStyle: "medium" })} ${clock}`.trim();
}

/** @type {(first: Moment, last: Moment, steps: Steps) => string} */
export const between = (first, last, steps) => [...new Set([when(first, steps), when(last, steps)])].join(" to ");

/** @type {(series: Series) => string} */
export const spanOf = (series) =>
  between({ index: 1, timestamp: series.start }, { index: series.length, timestamp: series.end }, series);
