// What the caller's thread and the engine's worker say to each other. The caller picks the ids.

import type { ColumnType, Finding, WorkerOptions } from './reading.js';
import type { Status } from './status.js';
import type { StoredItem } from './stored.js';

/** A worker's first message. It changes with the protocol, so that a stale copy is noticed. */
export const GREETING = 'wasmboost worker 3';

/** The answer of a callback whose call has failed or ended. No real answer is a string. */
export const FAILED = 'failed';

export const DEFAULT_MEMORY_LIMIT = 256 * 2 ** 20;

export type Build = 'threads' | 'single';
export type Cache = 'indexeddb' | 'opfs' | 'file' | 'memory';
export type Collection = 'datasets' | 'checkpoints';
export type Output = 'value' | 'margin' | 'leaf' | 'contributions' | 'interactions';

/** Node's folders, for what has a name and for what has none. */
export interface Folders {
  saved: string;
  scratch: string;
}

/** @internal Its ports need the DOM library, which users may not have. */
export interface WorkerMethods {
  /** Makes this the engine's worker. `ports` lead to the threads of its pool. */
  start(setup: EngineSetup): void;
  /** Makes this a pool thread, which never answers. */
  joinPool(port: MessagePort): void;
  usage(): { memoryBytes: number; timings: Record<string, number> };
  begin(call: number, setup: JobSetup): void;
  run(call: number, name: keyof Operations, argument: unknown): unknown;
  /** Stops a call's work, and frees all that it made but data sets. */
  end(call: number): void;
  stats(data: number): DataStats;
  /** No call may be using the data set. It need not exist. */
  dispose(data: number): void;
}

export interface CallerMethods {
  /** Runs a callback that a call has exposed. */
  ask(this: void, call: number, callback: number, argument: unknown): unknown;
  /** The worker begins, or has ended, closing a file. */
  closing(this: void, isClosing: boolean): void;
}

/** The steps that calls are made of. */
export interface Operations {
  checkParams(params: object | undefined): { maxBin?: number; needsRaw: boolean };
  buildData(request: BuildRequest): DataInfo;
  /** Moves the name that a data set was built with, if any, to its pages. */
  nameData(id: number): void;
  openData(request: { id: number; name: string; memoryLimit?: number }): DataInfo;

  /** The model in this checkpoint, if it is of an earlier format: its rows are to be read by that. */
  earlierModel(checkpoint: string): Uint8Array | undefined;
  train(request: FitRequest): Trained;
  autoTrain(request: FitRequest): Trained;
  crossValidate(request: FitRequest): CrossValidated;
  tune(request: FitRequest): Tuned;
  /** Ends the call's fit as soon as it has a result. */
  stop(nothing: undefined): void;
  /** Names a fit's rows and deletes its checkpoint. What fails comes back as a warning. */
  commitFit(id: number): string[];

  predict(request: { data: number } & Scoring): Float32Array;
  evaluate(request: EvaluateRequest): Scores;
  /** The report, as JSON. */
  assess(request: EvaluateRequest): string;
  exportOnnx(request: { model: Uint8Array; opset: number }): Uint8Array;
  /** Another library's model as a file of ours. */
  importModel(file: Uint8Array): { bytes: Uint8Array; warnings: string[] };
  startScan(request: { id: number; source: SourceRef; scoring?: Scoring }): void;
  /** The next rows or, at the end, what all the rows gave cause to warn of. */
  scan(id: number): ScannedRows | Finding[];
  startCsv(request: {
    id: number;
    source: SourceRef;
    model: Uint8Array;
    settings: CsvSettings;
  }): void;
  /** The file's next bytes or, at the end, what was written. */
  nextCsv(id: number): Uint8Array<ArrayBuffer> | CsvSummary;
  inspect(source: SourceRef): unknown;

  list(collection: Collection): Record<string, unknown>[];
  listStorage(nothing: undefined): StoredItem[];
  delete(request: { collection: Collection; name: string }): boolean;

  setPeriod(request: { task: number; everyMs: number }): void;
  /** Reports the status, and waits until the caller has seen it. */
  flush(nothing: undefined): void;
}

/** @internal */
export interface EngineSetup {
  build: Build;
  module: WebAssembly.Module;
  ports: MessagePort[];
  folders?: Folders;
}

export interface JobSetup {
  /** A callback that takes a `Tick`. */
  onTick: number;
  /** Of the periodic tasks, of which progress is the first. */
  periods: number[];
}

export interface Tick {
  due: number[];
  status: Status;
}

export interface SourceRef {
  /** A callback that takes the number of a pass, and gives its next piece or `undefined`. */
  next: number;
  canReplay: boolean;
  options: WorkerOptions;
}

export interface BuildRequest {
  id: number;
  source: SourceRef;
  /** A data set, or a model's file, whose schema the rows are read by. */
  reference?: number | Uint8Array;
  maxBin: number;
  keepRaw: boolean;
  /** Whether a raw copy is quicker than reading the source again. */
  prefersCopy: boolean;
  preparing: Preparing;
  /** False for rows that will only be scored. */
  binned: boolean;
  memoryLimit?: number;
  cache?: Cache;
  name?: string;
  roles: Roles;
}

/** What may stand between a column and the trees. Only `autoTrain` can use `'everything'`. */
export type Preparing = 'nothing' | 'offsets' | 'everything';

/** Options of a data set that matter only when it is trained on. */
export interface Roles {
  positiveClass?: string;
  group?: string;
  orderBy?: string;
}

export interface DataInfo {
  rows: number;
  columns: {
    name: string;
    type: ColumnType;
    missing: number;
    categories?: string[];
  }[];
  warnings: string[];
  findings: Finding[];
  roles: Roles;
}

export interface DataStats {
  pages: number;
  bytesInMemory: number;
  bytesInCache: number;
  bytesRead: number;
  passes: number;
  cache: Cache;
  treeVisits: number;
}

export interface SplitSettings {
  split?: 'stratified' | 'random' | 'ordered';
  gap: number;
}

/** Which rows of the training data to validate on. */
export interface HoldOut extends SplitSettings {
  fraction: number;
}

export interface FitRequest {
  id: number;
  data: number;
  validation?: number;
  params?: object;
  model?: Uint8Array;
  settings: {
    rounds?: number;
    earlyStoppingRounds?: number;
    trials?: number;
    timeLimitMs?: number;
    /** How long the call has taken so far. */
    elapsedMs: number;
    holdOut?: HoldOut;
    folds?: SplitSettings & { count?: number; by?: string };
    positiveClass?: string;
    scoresTrainingRows: boolean;
    auto?: AutoSettings;
  };
  /** A callback from `Scored` to a gradient and a hessian. */
  objective?: number;
  /** With a callback from `Scored` to a number. */
  metric?: { name: string; maximize: boolean; callback: number };
  /** A callback from a `Report`, a `FoldsRound` or a `TrialEnd` to whether to stop. */
  listener?: number;
  checkpoint?: CheckpointRequest;
}

export interface AutoSettings {
  effort?: 'quick' | 'balanced' | 'best';
  metric?: string;
  threshold?: number | string | { falsePositive: number; falseNegative: number };
  maxModelBytes?: number;
}

export interface CheckpointRequest {
  name: string;
  everyMs: number;
  /** Whether to start over from one that is damaged or of another run. */
  restarts: boolean;
}

/** Margins or predictions, labels, and weights if there are any. */
export type Scored = [Float32Array, Float32Array, Float32Array];

export type Scores = [name: string, value: number][];

export interface Report {
  round: number;
  train: Scores;
  validation: Scores;
}

export interface Trained {
  model: Uint8Array<ArrayBuffer>;
  /** Rust's `Model::description`, which spares the caller's thread a parse. */
  description: unknown;
  history: Report[];
  warnings: string[];
}

interface Spread {
  mean: number;
  std: number;
}

export interface FoldsRound {
  round: number;
  metrics: [name: string, spread: Spread][];
}

export interface CrossValidated {
  rounds: number;
  metrics: { name: string; spread: Spread; folds: number[]; history: Spread[] }[];
  predictions: Float32Array;
  fold: Int32Array;
  /** A classifier's are places in `labelValues`. */
  labels: Float32Array;
  labelValues: (string | number | boolean)[];
  classes: (string | number | boolean)[];
  warnings: string[];
}

/** The parameters that a search set, beside the caller's own. */
export type Chosen = [name: string, value: number][];

export interface TrialRecord {
  params: Chosen;
  score: number;
  rounds: number;
  status: 'complete' | 'dropped' | 'interrupted';
  elapsedMs: number;
}

export interface TrialEnd {
  trial: TrialRecord;
  best: TrialRecord;
  finished: number;
  metric: string;
}

export interface Tuned extends Trained {
  search: { params: Chosen; metric: string; score: number; trials: TrialRecord[] };
}

export interface Scoring {
  model: Uint8Array;
  output: Output;
  rounds?: number;
}

export interface EvaluateRequest {
  data: number;
  model: Uint8Array;
  metrics: readonly string[];
  rounds?: number;
}

export interface ScannedRows {
  rows: number;
  values: Float32Array;
  kept: [name: string, cells: unknown[]][];
}

/** Mirrors `WriteOptions` in src/model/csv/mod.rs. */
export interface CsvSettings {
  predictions?: { coverage: number; reasons: number };
  keep?: readonly string[];
  delimiter?: string;
  decimal?: string;
  byteOrderMark?: boolean;
  guardFormulas: boolean;
}

export interface CsvSummary {
  rows: number;
  added: string[];
  guarded: number;
  findings: Finding[];
}
