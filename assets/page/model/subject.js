// What a model's screen is about, and the replies that its parts share.

import { json, pathOf, url } from "../core/api.js";
import { get, reply } from "../core/replies.js";
import { here } from "../core/state.js";

const HISTORY = 2000;
/** What is measured at a moment, and so has an average but no sum. */
const LEVELS =
  /(?<![a-z])(temp|rate|ratio|price|index|average|level|balance|close|humidity|pct|kurs|eur.?usd)s?(?![a-z])|temp[eé]rat|percent|celsius|[°%温率]/i;

/** The column's name tells, unless it says nothing. @type {(series: Series) => boolean} */
function seemsToAddUp({ name, unit, read }) {
  const isTelling = read.value && !/^(\*|values?|y|\d+)$/i.test(read.value);
  return !LEVELS.test(`${isTelling ? read.value : name} ${unit}`);
}

/** @type {(model: Model, series: Series) => Subject} */
export function subjectOf(model, series) {
  const { key, horizon, measure } = here();
  const isKeyed = series.by.length > 0;
  return {
    model,
    series,
    key: isKeyed ? key : undefined,
    isOverview: isKeyed && !key,
    horizon,
    addsUp: measure ? measure === "sum" : seemsToAddUp(series),
  };
}

/** @type {(subject: Subject, route: string) => string} */
export const routeOf = ({ model }, route) => `${pathOf("models", model.name)}/${route}`;

/** @type {(subject: Subject) => {edition: string}} */
const upkeep = ({ model, series }) => ({ edition: [model.version, series.end, series.points, series.missing].join() });

/** @type {<T>(subject: Subject, route: string, query?: Options) => T} */
export const report = (subject, route, query) => get(routeOf(subject, route), query, upkeep(subject));

/** The options that ask for what is on show. @type {(subject: Subject) => Options} */
export const scope = ({ key, isOverview, horizon }) => ({ key, group: isOverview ? "none" : undefined, horizon });

/** @type {(subject: Subject, query?: Options) => Forecast} */
export const forecastOf = (subject, query = { history: HISTORY }) =>
  report(subject, "forecast", { ...scope(subject), ...query });

/** @type {(forecast: Forecast) => Row[]} */
export const rowsAhead = ({ forecast }) => forecast.filter((row) => row.value != null);

/** The forecast with other values known ahead. @type {(subject: Subject, horizon: number, future: Options[]) => Forecast} */
export function scenario(subject, horizon, future) {
  const [path, query, body] = [
    routeOf(subject, "forecast"),
    { ...scope(subject), horizon },
    JSON.stringify({ future }),
  ];
  return reply(url(path, query) + body, (signal) => json("POST", path, { query, body, signal }), upkeep(subject));
}

/** A sum over `length` steps, or its average where values do not add up.
 * @type {(subject: Subject, total: Numbers, length: number) => Numbers} */
export const measured = ({ addsUp }, total, length) =>
  addsUp
    ? total
    : Object.fromEntries(["value", "lo_80", "hi_80"].map((field) => [field, Number(total[field]) / length]));
