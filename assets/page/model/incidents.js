// The stretches in which a series was far from what was expected.

import { card, muted, table } from "../core/controls.js";
import { el } from "../core/dom.js";
import { ifThere } from "../core/replies.js";
import { here, link } from "../core/state.js";
import { exact, number, when } from "../core/words.js";
import { report } from "./subject.js";

const MOST = 100;

/** @type {(subject: Subject) => {count: number, incidents: Incident[]}} */
const incidentsOf = (subject) =>
  ifThere(() => report(subject, "incidents", { key: subject.key, limit: MOST })) ?? { count: 0, incidents: [] };

/** None for a total, in which one series' trouble may not show. @type {(subject: Subject) => [number, number][]} */
export const incidentMarks = (subject) =>
  subject.isOverview
    ? []
    : incidentsOf(subject).incidents.map(({ start_index, end_index }) => [
        start_index,
        end_index ? end_index - 1 : subject.series.length,
      ]);

/** @type {(subject: Subject) => Child} */
export function incidentsCard(subject) {
  const { series, isOverview } = subject;
  const { count, incidents } = incidentsOf(subject);
  if (!count) return null;
  const rows = incidents
    .toReversed()
    .map(({ key, start, start_index, end, end_index, direction, actual, expected }) => [
      ...(isOverview ? [el("a", { href: link({ ...here(), key: key ?? undefined, span: "long" }) }, key)] : []),
      when({ timestamp: start, index: start_index }, series),
      end_index ? when({ timestamp: end, index: end_index }, series) : "not yet",
      `${exact(actual)}, too ${direction === "up" ? "high" : "low"}`,
      number(expected, Math.abs(actual - expected)),
    ]);
  return card(
    "incidents",
    "Incidents",
    muted("Stretches far from what was expected.", count > MOST && ` These are ${MOST} of ${count.toLocaleString()}.`),
    table("Incidents", [...(isOverview ? ["Series"] : []), "Began", "Over", "Worst value", "Expected"], rows),
  );
}
