// The types that the page's JSDoc refers to. Those of replies hold what the page reads of openapi.yaml.

type Child = View | string | false | null | undefined | Child[];
type Props = Record<string, unknown>;
interface View {
  tag: string;
  props: Props;
  children: (View | string)[];
}

/** The parts of the page's address. */
type Place = Record<string, string | undefined>;
type Options = Record<string, string | number | boolean | (string | number)[] | null | undefined>;
type Fields = Record<string, string>;
/** Each value with its label. */
type Labels = [string, string][];

type Role = "date" | "value" | "key" | "known_ahead" | "past_only" | "unused";
interface Preview {
  columns: { name: string; role: Role; guess?: Role | null }[];
  rows: string[][];
}
interface Choice {
  option: string;
  values: string[];
}
interface Warning {
  code: string;
  message: string;
}

interface Steps {
  frequency: string | null;
  weekdays?: string[] | null;
}
interface Series extends Steps {
  name: string;
  length: number;
  points: number;
  missing: number;
  start: string | null;
  end: string | null;
  keys: number;
  by: string[];
  covariates: string[];
  past_covariates: string[];
  unit: string | null;
  query?: string | null;
  warnings: Warning[];
  read: {
    format: string;
    sheet: string | null;
    rows: number;
    skipped_rows: number;
    layout: string;
    columns: string[];
    unused?: string[];
    time: string[];
    value: string | null;
    date_format: string | null;
    timezone: string | null;
    decimal: string | null;
    missing: string[] | null;
    snap: string;
    duplicates: string;
    gaps: string;
    keep?: string;
    preview?: Preview;
  };
}
interface Point {
  key?: string;
  index: number;
  timestamp: string | null;
  value: number | null;
  covariates?: Record<string, string | number | null>;
}

interface Trained {
  name: string;
  status: "queued" | "training" | "ready" | "failed" | "canceled";
  progress: number;
  version: number | null;
  error: string | null;
  options: Options;
  warnings: Warning[];
  live_loss?: number[];
  loss_curve?: number[];
}
/** What follows `series` is there once it has a version. */
interface Model extends Trained {
  series: string;
  method: string;
  horizon: number;
  seasonality: number[];
  floor: number | null;
  cap: number | null;
  parts: { name: string; weight: number; recursive: boolean; lags: number[]; hidden: number[] }[];
}
interface Network extends Trained {
  target: string;
  features: string[];
  hidden: number[];
  report: {
    training_rows: number;
    held_out_rows: number;
    scores: { accuracy?: number | null; mae?: number | null; r_squared?: number | null };
  };
}

type Numbers = { [field: string]: number | null | undefined };
type Moment = { index: number; timestamp: string | null };
type Row = Numbers & Moment & { key?: string; partial?: boolean };
interface Forecast {
  frequency: string | null;
  warnings: Warning[];
  errors: { key: string; message: string }[];
  totals: (Numbers & { key?: string; value: number })[];
  forecast: Row[];
}
interface Metrics {
  mae: number | null;
  wape: number | null;
  bias: number | null;
  coverage_80: number | null;
}
interface Scores {
  horizon: number;
  metrics: Metrics;
  baselines: Record<string, Metrics>;
  rows: Row[];
}
interface KeyRow {
  key: string;
  total: number | null;
  wape: number | null;
  bias: number | null;
  baseline_wape: number | null;
  flags: string[];
}
interface KeyList {
  count: number;
  keys: KeyRow[];
}
interface Incident {
  key: string | null;
  start: string | null;
  start_index: number;
  end: string | null;
  end_index: number | null;
  direction: "up" | "down";
  actual: number;
  expected: number;
}

/** What a model's screen is about. */
interface Subject {
  model: Model;
  series: Series;
  /** One key, or undefined for all. */
  key: string | undefined;
  /** Several keys are on show at once. */
  isOverview: boolean;
  /** Undefined for the model's own. */
  horizon: string | undefined;
  /** Sales add up, and temperatures do not. */
  addsUp: boolean;
}
/** Values for some of the columns that are known ahead, between two times in milliseconds, or two indexes. */
interface Plan {
  from: number;
  to: number;
  values: Fields;
}

interface Line {
  field: string;
  label: string;
  /** A class in chart.css. */
  look: string;
}
interface ChartSpec {
  rows: Row[];
  steps: Steps;
  lines: Line[];
  /** Stretches to shade, from one index to another. */
  marks?: [number, number][];
}
