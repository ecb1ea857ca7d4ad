import { mark } from '../../common/copies.js';
import { WasmboostError } from '../../common/errors.js';
import type { Cell, Table } from '../../input/tables.js';
import { anInteger, check, checkOptions } from '../../common/options.js';
import type { Finding } from '../../protocol/reading.js';
import type { Params } from '../params.js';
import { partialDependence } from './dependence.js';
import { deepFreeze, type Description } from './description.js';
import { explainRow, readRow } from './explanation.js';
import { checkFileSize, readModelFile } from './file.js';
import { NativeModel, needsImport, startWasm } from './native.js';
import { type Report, parseReport } from './report.js';
import * as rules from './rules.js';
import { type Core, Scoring } from './scoring.js';
import { nameInFile, nestTree } from './trees.js';
import type { FlatTree, Tree } from './trees.js';
import type {
  ClassifyOptions,
  ExplainRowOptions,
  Explanation,
  Feature,
  History,
  ImportanceType,
  Interval,
  IntervalOptions,
  Label,
  LoadOptions,
  ModelInput,
  ModelPredictOptions,
  Origin,
  PartialDependence,
  PartialDependenceOptions,
  RoundsOptions,
  SaveOptions,
} from './types.js';
import type { WarningOptions } from './warnings.js';

const DEFAULT_COVERAGE = 0.8;

/** What training knows beyond the file. */
interface TrainingRecord {
  history?: History;
  warnings?: readonly string[];
}

/** Turns another library's file into one of ours. */
type Importer = (file: Uint8Array) => Promise<{ bytes: Uint8Array; warnings: string[] }>;

let importer: Importer | undefined;

let construct: (native: NativeModel, description: Description, record: TrainingRecord) => Model;

/**
 * A trained model. It scores synchronously on the calling thread, never changes, and needs no
 * disposal. Columns are matched by name, and extra ones are ignored.
 */
export class Model {
  /** The columns that it reads, in order. */
  readonly features: readonly Feature[];
  /** A classifier's labels in order; else empty. Of two, {@link predict} speaks of the second. */
  readonly classes: readonly Label[];
  /** Of two classes, the one that the {@link threshold} and the report speak of. */
  readonly positiveClass: Label | undefined;
  /** The columns that held the labels in training, if labels came by name. */
  readonly labelNames: readonly string[];
  /** XGBoost's name for the objective. */
  readonly objective: string;
  /** Where it came from, if it was converted from LightGBM or CatBoost. It is saved with the model. */
  readonly origin: Origin | undefined;
  /** The parameters that it was trained with; empty if its file does not hold them. */
  readonly params: Readonly<Params>;
  /** Of two classes with probabilities, {@link classify} chooses the positive one above this. */
  readonly threshold: number | undefined;
  /** How many margins a row has: 1, or one for each of many classes, targets or quantiles. */
  readonly outputs: number;
  /** How many rounds of boosting it holds. */
  readonly rounds: number;
  /** How many trees it holds. */
  readonly treeCount: number;
  /** How good `autoTrain` found it. It is saved with the model, and lasts until the trees change. */
  readonly report: Report | undefined;
  /** The metrics of the training call that made it. Files do not hold them. */
  readonly history: History;
  /** What training or loading found worth telling you. */
  readonly warnings: readonly string[];

  readonly #core: Core;
  readonly #description: Description;

  static {
    mark(this, 'Model');
    construct = (native, description, record) => new Model(native, description, record);
  }

  private constructor(native: unknown, description: Description, record: TrainingRecord) {
    if (!(native instanceof NativeModel)) {
      throw new WasmboostError('INVALID_OPTION', 'A Model comes from train or from Model.load.');
    }
    const { features, marginNames, outputs, report } = (this.#description =
      deepFreeze(description));
    this.features = features;
    this.classes = description.classes;
    this.positiveClass = description.positiveClass;
    this.labelNames = description.labelNames;
    this.objective = description.objective;
    this.origin = description.origin;
    this.params = deepFreeze(JSON.parse(description.params) as Params);
    this.threshold = description.threshold;
    this.outputs = outputs;
    this.rounds = description.rounds;
    this.treeCount = description.treeCount;
    this.report = report === undefined ? undefined : deepFreeze(parseReport(report));
    this.history = record.history ?? {};
    this.warnings = [...(record.warnings ?? [])];
    const names = features.map(({ name }) => name);
    const needs = [...new Set([...names, ...marginNames])];
    this.#core = { owner: this, native, names, needs, outputs };
  }

  /**
   * Reads a model that wasmboost or XGBoost (1.7 or later) saved, as UBJSON or JSON. Imported from
   * `wasmboost`, it also converts LightGBM's text and JSON files and CatBoost's JSON export.
   *
   * @example
   * const model = await Model.load(new URL('./model.ubj', import.meta.url));
   */
  static async load(input: ModelInput, options?: LoadOptions): Promise<Model> {
    checkOptions(options, rules.loadRules);
    const { features, categories = {}, classes, missing, rounds, wasm } = options ?? {};
    const settings = {
      features: features && [...features],
      categories: Object.entries(categories).map(([name, all]) => [name, all.map(String)]),
      classes: classes && [...classes],
      missing,
      rounds,
    };
    const [file] = await Promise.all([readModelFile(input), startWasm(wasm)]);
    const { bytes, warnings } =
      importer && needsImport(file) ? await importer(file) : { bytes: file, warnings: [] };
    const native = NativeModel.parse(checkFileSize(bytes), settings);
    warnings.push(...native.use((loaded) => loaded.warnings() as string[]));
    return construct(native, native.describe(), { warnings });
  }

  /**
   * A prediction for each row, laid out as by XGBoost's `Booster.predict`: rows × outputs, or
   * rows × trees for leaves. A classifier gives probabilities; see {@link classify} for labels.
   */
  predict(table: Table, options?: ModelPredictOptions): Float32Array {
    checkOptions(options, rules.predictRules);
    return new Scoring(this.#core, table, options).all(options?.output ?? 'value');
  }

  /** The most likely label of each row; of two, the one that the {@link threshold} gives. */
  classify(table: Table, options?: ClassifyOptions): Label[] {
    checkOptions(options, rules.classifyRules);
    const output = { class: options?.threshold };
    const indices = new Scoring(this.#core, table, options).all(output);
    return Array.from(indices, (index) => this.classes[index] as Label);
  }

  /** The same model with another {@link threshold}, which is saved with it. */
  withThreshold(threshold: number): Model {
    check('threshold', threshold, rules.aThreshold);
    const native = NativeModel.parse(this.#core.native.bytes, { threshold });
    return construct(native, native.describe(), this);
  }

  /** For each class, the probability of each row. With several labels, the keys are their names. */
  probabilities(table: Table, options?: RoundsOptions): Record<string, Float32Array> {
    checkOptions(options, rules.roundsRules);
    const names = this.#description.probabilityNames;
    const scoring = new Scoring(this.#core, table, options);
    const scores = scoring.all('classProbabilities');
    const column = (at: number) =>
      new Float32Array(scoring.rows).map((_, row) => scores[row * names.length + at] ?? 0);
    return Object.fromEntries(names.map((name, at) => [String(name), column(at)]));
  }

  /**
   * For a regression from `autoTrain`, a range for each row's label. It is wider where the model is
   * less sure.
   */
  interval(table: Table, options?: IntervalOptions): Interval {
    checkOptions(options, rules.intervalRules);
    return new Scoring(this.#core, table, options).interval(options?.coverage ?? DEFAULT_COVERAGE);
  }

  /**
   * Exact SHAP values, laid out as by XGBoost's `pred_contribs`: rows × outputs × (features + 1).
   * The last of each run is the bias, and a run sums to its margin.
   */
  explain(table: Table, options?: RoundsOptions): Float32Array {
    checkOptions(options, rules.roundsRules);
    return new Scoring(this.#core, table, options).all('contributions');
  }

  /** The SHAP values of one row, an object or an array, by name and largest first. */
  explainRow(row: object, options?: ExplainRowOptions): Explanation {
    checkOptions(options, rules.explainRowRules);
    return explainRow(this.#core, row, options ?? {});
  }

  /** What it makes of one row's cells, to the precision that it keeps: `null` if it is missing. */
  readRow(row: object): Record<string, Cell> {
    return readRow(this.#core, this.features, row);
  }

  /**
   * SHAP interaction values, laid out as by XGBoost's `pred_interactions`:
   * rows × outputs × (features + 1) × (features + 1). Each line sums to a value of {@link explain}.
   */
  interactions(table: Table, options?: RoundsOptions): Float32Array {
    checkOptions(options, rules.roundsRules);
    return new Scoring(this.#core, table, options).all('interactions');
  }

  /**
   * How a table differs from the rows of training, for each column that does: unknown categories,
   * unreadable cells, absent features, new gaps and values out of range.
   */
  check(table: Table): Finding[] {
    return new Scoring(this.#core, table).check();
  }

  /**
   * The columns that the trees see, under their names in the saved file, for XGBoost and ONNX.
   * A category is its code, and `NaN` is missing. Any `base_margin` columns come last, for XGBoost.
   */
  prepare(table: Table, options?: WarningOptions): Record<string, Float32Array> {
    checkOptions(options, rules.warningRules);
    return new Scoring(this.#core, table, options).prepared();
  }

  /** XGBoost's `get_score` for every feature, in their order; 0 for one that no tree splits on. */
  importance(type: ImportanceType = 'gain'): Record<string, number> {
    check('The importance type', type, rules.anImportanceType);
    const scores = this.#core.native.use((loaded) => loaded.importance(type));
    return Object.fromEntries(this.#core.names.map((name, column) => [name, scores[column] ?? 0]));
  }

  /** The mean prediction of the table's rows, as all are given the same value of one feature. */
  partialDependence(
    table: Table,
    feature: string,
    options?: PartialDependenceOptions,
  ): PartialDependence {
    checkOptions(options, rules.dependenceRules);
    return partialDependence(this.#core, this.#description, table, { ...options, feature });
  }

  /** One of the {@link treeCount} trees as plain objects, with the names of columns and categories. */
  tree(index: number): Tree {
    if (this.treeCount === 0) throw new WasmboostError('UNSUPPORTED', 'The model has no trees.');
    check('The index of a tree', index, anInteger(0, this.treeCount - 1));
    const { native } = this.#core;
    const flat = native.use((loaded) => loaded.tree(index) as FlatTree);
    if (!this.#description.derivesColumns) return nestTree(flat, this.features);
    const names = native.use((loaded) => loaded.preparedNames());
    const copies = new Map(this.features.map((it) => [nameInFile(it), it]));
    const prepared = names.map((name) => copies.get(name) ?? { name, type: 'number' as const });
    return nestTree(flat, prepared);
  }

  /** The model as an XGBoost file. The same model always gives the same bytes. */
  save(options?: SaveOptions): Uint8Array<ArrayBuffer> {
    checkOptions(options, rules.saveRules);
    const { native } = this.#core;
    if (options?.format !== 'json') return checkFileSize(native.bytes).slice();
    return checkFileSize(native.use((loaded) => loaded.save(true)) as Uint8Array<ArrayBuffer>);
  }
}

/**
 * The class, now able to convert files. An entry exports the result, so that a bundler keeps the
 * call exactly where `Model` is used.
 */
export function withImporter(given: Importer): typeof Model {
  importer = given;
  return Model;
}

/**
 * The model that the engine sent, once `startWasm` has ended. A large one takes long to parse, so
 * that waits for its first use.
 */
export function trainedModel(
  bytes: Uint8Array<ArrayBuffer>,
  description: unknown,
  record: TrainingRecord,
): Model {
  return construct(new NativeModel(bytes), description as Description, record);
}
