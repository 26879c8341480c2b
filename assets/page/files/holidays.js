// The choice of a country whose public holidays a model learns.

import { field, select } from "../core/controls.js";
import { OPTION_LABELS } from "../core/messages.js";
import { get, ifThere } from "../core/replies.js";
import { stepOf } from "../core/words.js";

const WEEK_SECONDS = 7 * 86_400;
const NAMES = new Intl.DisplayNames("en", { type: "region" });

/** With no `chosen`, the browser's own country is offered where a holiday could show. @type {(series: Series, chosen?: string) => Child} */
export function holidaysField(series, chosen) {
  if (!chosen && !series.start) return null;
  /** @type {{countries: string[]} | undefined} */
  const known = ifThere(() => get("v1/holidays"));
  const codes = known?.countries ?? [];
  /** @type {Labels} */
  const countries = codes.map((code) => [code, NAMES.of(code) ?? code]);
  countries.sort(([, a], [, b]) => a.localeCompare(b));
  const { region } = new Intl.Locale(navigator.language);
  const own = stepOf(series).seconds <= WEEK_SECONDS ? codes.find((code) => code === region) : undefined;
  return field(OPTION_LABELS.holidays, select([["", "none"], ...countries], chosen ?? own, { name: "holidays" }));
}
