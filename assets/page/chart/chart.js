// A chart that fits its box, and is read by pointer or by arrow keys.

import { facts } from "../core/controls.js";
import { el, patch } from "../core/dom.js";
import { exact, figure, range, when } from "../core/words.js";
import { hasBands, LEVELS, plot } from "./plot.js";

/** @type {Line} */
export const ACTUAL = { field: "actual", label: "Actual", look: "actual" };
/** @type {Line} */
export const FORECAST = { field: "value", label: "Forecast", look: "forecast" };

/** The look of a further line. @type {(place: number) => string} */
export const hue = (place) => `hue-${place % 5}`;

class LineChart extends HTMLElement {
  /** @type {ChartSpec} */
  #spec = { rows: [], steps: { frequency: null }, lines: [] };
  /** @type {import("./plot.js").Plot | undefined} */
  #plot;
  /** The place of the row that is being read. */
  #read = -1;
  #sizes = new ResizeObserver(() => this.#draw());

  /** @param {ChartSpec} spec */
  set spec(spec) {
    this.#spec = spec;
    this.#draw();
  }

  connectedCallback() {
    this.#sizes.observe(this);
    this.onpointermove = this.onpointerdown = (event) => this.#point(event.clientX - this.getBoundingClientRect().left);
    this.onpointerleave = (event) => event.pointerType !== "mouse" || this.#show(-1);
    this.onblur = () => this.#show(-1);
    this.onfocus = () => this.#read >= 0 || this.#show(this.#spec.rows.findIndex((row) => row.value != null));
    this.onkeydown = (event) => {
      const { rows } = this.#spec;
      const place = { ArrowLeft: this.#read - 1, ArrowRight: this.#read + 1, Home: 0, End: rows.length - 1 }[event.key];
      if (place === undefined) return;
      event.preventDefault();
      if (rows[place]) this.#show(place);
    };
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
  }

  #draw() {
    if (!this.clientWidth || !this.#spec.rows.length) return;
    this.#plot = plot(this.#spec, this.clientWidth, this.clientHeight);
    this.#show(this.#read);
  }

  /** @param {number} left */
  #point(left) {
    const distances = this.#spec.rows.map((row) => Math.abs(Number(this.#plot?.x(row.index)) - left));
    this.#show(distances.reduce((best, distance, place) => (distance < distances[best] ? place : best), 0));
  }

  /** @param {number} place */
  #show(place) {
    if (!this.#plot) return;
    this.#read = place;
    const { marks, x, y, top, bottom } = this.#plot;
    const row = this.#spec.rows[place];
    const at = row ? x(row.index) : 0;
    const lines = this.#spec.lines.filter(({ field }) => row?.[field] != null);
    const cursor = row && [
      el("line", { class: "cursor", x1: at, x2: at, y1: top, y2: bottom }),
      lines.map(({ field, look }) => el("circle", { class: `dot ${look}`, cx: at, cy: y(Number(row[field])), r: 4.5 })),
    ];
    patch(this, [
      el("svg", { "aria-hidden": "true" }, el("g", {}, marks), el("g", {}, cursor)),
      el("div", { class: "tip", role: "status" }, row && describe(row, lines, this.#spec)),
    ]);
    const tip = /** @type {HTMLElement} */ (this.lastElementChild);
    const left = at > this.clientWidth / 2 ? at - tip.offsetWidth - 12 : at + 12;
    tip.style.left = `${Math.max(0, Math.min(left, this.clientWidth - tip.offsetWidth))}px`;
  }
}
customElements.define("line-chart", LineChart);

/** @type {(row: Row, lines: Line[], spec: ChartSpec) => Child} */
function describe(row, lines, { steps, marks }) {
  const values = lines.map(({ field, label }) => [
    label,
    field === "actual" ? exact(Number(row.actual)) : figure(row, field),
  ]);
  const ranges = hasBands(lines) ? LEVELS.map((level) => [`${level}% range`, range(row, level)]) : [];
  const isIncident = marks?.some(([from, to]) => from <= row.index && row.index <= to);
  return [
    el("strong", {}, when(row, steps), isIncident && " · incident"),
    lines.length ? facts(/** @type {Labels} */ ([...values, ...ranges])) : el("p", {}, "No value"),
  ];
}

/** @type {(label: string, spec: ChartSpec, size?: "tall" | "short") => View} */
export function chart(label, spec, size = "tall") {
  const isMarked = spec.marks?.some(([, to]) => to >= spec.rows[0]?.index);
  const legend = [
    spec.lines.map(({ label, look }) => el("li", { class: look }, label)),
    hasBands(spec.lines) && LEVELS.map((level) => el("li", { class: `band-${level}` }, `${level}% range`)),
    isMarked && el("li", { class: "incident" }, "Incident"),
  ];
  const props = { class: size, tabindex: 0, role: "group", "aria-label": `${label}. Arrow keys read it.`, spec };
  return el("figure", {}, el("line-chart", props), el("ul", { class: "legend" }, legend));
}
