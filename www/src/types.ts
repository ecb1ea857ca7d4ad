// What the page and its lab worker say to each other.
import type { Cell, ColumnType, Feature, Status } from 'wasmboost';

export type Row = Record<string, Cell>;
export type SampleId = 'birds' | 'penguins' | 'life' | 'sensors';

/** What a reader other than wasmboost must be told about a CSV file or a sheet. */
export interface TextLayout {
  format: 'csv' | 'xlsx';
  delimiter: string;
  encoding: string;
  decimal: '.' | ',';
  isDayFirst: boolean;
  headerRow: HeaderRow;
  /** The columns' names, which the header may not spell so. */
  names?: string[];
  /** The columns of times and durations, which the page keeps as text. */
  times?: string[];
  /** What wasmboost itself must be told, if the visitor overruled it. */
  options?: HeaderOptions;
}

export interface HeaderOptions {
  header: boolean;
  skipLines: number;
}

/** The row that names the columns, from 0. Those above it are titles. Null if there is none. */
export type HeaderRow = number | null;

/** How a file is laid out. */
export type Layout = TextLayout | { format: 'json' } | { format: 'jsonl' } | { format: 'parquet' };

/** Where the rows came from. */
export interface Origin {
  fileName: string;
  layout: Layout;
  sample?: SampleId;
}

export interface ColumnProfile {
  name: string;
  /** The type that the values suggest. */
  type: ColumnType;
  /** Every type that they can be read as. */
  types: ColumnType[];
  missing: number;
  distinct: number;
  /** The commonest values, with their counts. */
  top: [string, number][];
  histogram?: { min: number; max: number; counts: number[] };
  /** Text that is nearly all different, such as an id. */
  isIdentifier: boolean;
  /** A word such as "unknown" that keeps a column of numbers from being read as that. */
  strayWord?: string;
}

/** The start of a file, described. */
export interface Profile extends Origin {
  rows: number;
  /** Whether `rows` is the whole file. */
  isComplete: boolean;
  columns: ColumnProfile[];
  /** The first rows, as text. */
  head: string[][];
  /** The rows that could be the header, each as one text. */
  topRows: string[];
}

export interface Column {
  name: string;
  type: ColumnType;
}

/** What to learn from what. A label of type number means regression. */
export interface Plan {
  label: Column;
  features: Column[];
  memoryLimit: number;
}

export interface Settings {
  rounds: number;
  stopsEarly: boolean;
  params: Record<string, unknown>;
}

export interface RowCounts {
  training: number;
  heldOut: number;
  unlabelled: number;
  /** Held-out rows of a class that no training row has. */
  unseenClass: number;
}

/** All that it takes to repeat the run that made a model. */
export interface Recipe {
  origin: Origin;
  plan: Plan;
  params: Record<string, unknown>;
  rounds: number;
  /** The share of the training rows that watched for overfitting. */
  validation?: number;
  /** Whether some held-out rows are of a class that no training row has. */
  hasUnseenClass: boolean;
  /** Whether the names of all categories are ASCII. */
  isAscii: boolean;
}

export interface CurvePoint {
  round: number;
  train?: number;
  validation?: number;
}

export interface TrialPoint {
  score: number;
  rounds: number;
  status: string;
}

export interface Progress {
  phase: Status['phase'] | 'tuning';
  /** Whether the rows being read are the held-out ones. */
  isHoldingOut?: boolean;
  rows: number;
  round: number;
  fraction?: number;
  remainingMs?: number;
  memoryBytes: number;
  bytesPaged: number;
  /** The name of the loss in `curve` and `trials`. */
  metric: string;
  curve: CurvePoint[];
  trials: TrialPoint[];
}

export type Ending = 'finished' | 'stopped early' | 'stopped' | 'tuned';

export interface RunSummary {
  recipe: Recipe;
  counts: RowCounts;
  ending: Ending;
  elapsedMs: number;
  progress: Progress;
}

/** What the page knows of the lab's model. */
export interface ModelSummary {
  /** Differs for each model that the lab has held. */
  id: number;
  name: string;
  label: string;
  features: readonly Feature[];
  classes: string[];
  outputs: number;
  rounds: number;
  treeCount: number;
  warnings: string[];
  /** Each feature's share of the total gain, largest first. */
  importance: [string, number][];
  /** Absent for a model that was opened from a file. */
  run?: RunSummary;
  /** Whether the held-out rows are at hand. */
  hasRows: boolean;
}

export interface Score {
  name: string;
  meaning: string;
  model: number;
  baseline: number;
  isShare?: boolean;
}

export interface RocPoint {
  name: string;
  falseRate: number;
  trueRate: number;
}

export type Report = { scores: Score[]; baseline: string } & (
  | {
      task: 'classification';
      confusion: number[][];
      /** For two classes: the confusion matrix at each threshold, from 0 to 100 percent. */
      byThreshold?: number[][][];
      roc: RocPoint[];
    }
  | { task: 'regression'; points: { actual: number; predicted: number }[] }
);

export interface ShapPoint {
  feature: string;
  shap: number;
  /** Where the row's value lies among the feature's, from 0 to 1; null if it has no order. */
  rank: number | null;
  value: string;
}

export interface Verdict {
  /** The predicted class or value. */
  prediction: string;
  /** The likeliest classes. */
  chances: [string, number][];
  /** The class that positive reasons speak for. */
  favours?: string;
  reasons: { feature: string; value: string; contribution: number }[];
}

/** How far the scoring of a file has come. */
export interface Scoring {
  rows: number;
  fraction?: number;
}

/** A run that can be taken up again after a reload. */
export interface SavedRun {
  id: string;
  origin: Origin;
  plan: Plan;
  settings: Settings;
  wasTuning: boolean;
  isFinished: boolean;
}

export interface StoredItem {
  kind: 'run' | 'dataset' | 'checkpoint';
  name: string;
  detail: string;
  bytes?: number;
}
