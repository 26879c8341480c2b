// Numbers, stamps and frequencies as people say them.

const UNITS = {
  PT1S: "second",
  PT1M: "minute",
  PT1H: "hour",
  P1D: "day",
  P1W: "week",
  P1M: "month",
  P3M: "quarter",
  P1Y: "year",
};
const DATE_UNITS = { Y: "years", M: "months", W: "weeks", D: "days" };
const TIME_UNITS = { H: "hours", M: "minutes", S: "seconds" };

/** About four significant digits, and every digit before the point. */
export function number(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-5)) return value.toExponential(3);
  return value.toLocaleString(undefined, size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 });
}

export const percent = (fraction) =>
  fraction.toLocaleString(undefined, { style: "percent", maximumSignificantDigits: 2 });

export const count = (amount, noun) => `${amount.toLocaleString()} ${noun}${amount === 1 ? "" : "s"}`;

export const unitOf = (frequency) => UNITS[frequency] ?? "step";

export function every(frequency) {
  if (UNITS[frequency]) return `every ${UNITS[frequency]}`;
  const [, time, amount, unit] = /^P(T?)([\d.]+)([A-Z])$/.exec(frequency) ?? [];
  return `every ${amount ? `${amount} ${(time ? TIME_UNITS : DATE_UNITS)[unit]}` : frequency}`;
}

/** A stamp stays on the series' own clock, and is never moved to the browser's zone. */
export const stamp = (text) =>
  text
    .replace("T", " ")
    .replace(/(\d\d:\d\d):00(?![.\d])/, "$1")
    .replace(/Z$/, " UTC");

/** Some `parts` of a stamp's date, in the browser's language. */
export const day = (text, parts) =>
  new Date(text.slice(0, 10)).toLocaleDateString(undefined, { ...parts, timeZone: "UTC" });

export function when({ timestamp, index }, frequency) {
  if (!timestamp) return `Step ${index}`;
  return frequency === "P1M" ? day(timestamp, { month: "long", year: "numeric" }) : stamp(timestamp);
}

export const range = (row, level) => `${number(row[`lo_${level}`])} to ${number(row[`hi_${level}`])}`;
