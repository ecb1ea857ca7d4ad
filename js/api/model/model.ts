import { WasmboostError } from '../../common/errors.js';
import type { Cell, Table } from '../../input/tables.js';
import { anInteger, check, checkOptions, invalidOption, show } from '../../common/options.js';
import { didYouMean } from '../../common/suggest.js';
import { chooseGrid, meanOutputs, toCell } from './dependence.js';
import { readModelFile } from './file.js';
import { NativeModel, startWasm } from './native.js';
import * as rules from './rules.js';
import { type Core, Scoring } from './scoring.js';
import { nestTree } from './trees.js';
import type { FlatTree, Tree } from './trees.js';
import type {
  ClassifyOptions,
  ExplainRowOptions,
  Explanation,
  Feature,
  History,
  ImportanceType,
  Label,
  LoadOptions,
  ModelInput,
  ModelPredictOptions,
  PartialDependence,
  PartialDependenceOptions,
  RoundsOptions,
  SaveOptions,
} from './types.js';

const DEFAULT_GRID = 20;

/** `Description` in src/model/describe.rs. */
interface Description {
  features: Feature[];
  classes: Label[];
  labelNames: string[];
  marginNames: string[];
  objective: string;
  outputs: number;
  rounds: number;
  treeCount: number;
  hasProbabilities: boolean;
}

/** What training knows beyond the file. */
interface TrainingRecord {
  history?: History;
  warnings?: readonly string[];
}

let construct: (native: NativeModel, description: Description, record: TrainingRecord) => Model;

/**
 * A trained model. It scores synchronously on the calling thread, never changes, and needs no
 * disposal. Columns are matched by name, and extra ones are ignored.
 */
export class Model {
  /** The columns that it reads, in order. */
  readonly features: readonly Feature[];
  /** A classifier's labels in the order of its outputs, the positive one last of two; else empty. */
  readonly classes: readonly Label[];
  /** The columns that held the labels in training, if labels came by name. */
  readonly labelNames: readonly string[];
  /** XGBoost's name for the objective. */
  readonly objective: string;
  /** How many margins a row has: 1, or one for each of many classes, targets or quantiles. */
  readonly outputs: number;
  /** How many rounds of boosting it holds. */
  readonly rounds: number;
  /** How many trees it holds. */
  readonly treeCount: number;
  /** The metrics of the training call that made it. Files do not hold them. */
  readonly history: History;
  /** What training or loading found worth telling you. */
  readonly warnings: readonly string[];

  readonly #core: Core;
  readonly #hasProbabilities: boolean;

  static {
    construct = (native, description, record) => new Model(native, description, record);
  }

  private constructor(native: unknown, description: Description, record: TrainingRecord) {
    if (!(native instanceof NativeModel)) {
      throw new WasmboostError('INVALID_OPTION', 'A Model comes from train or from Model.load.');
    }
    const { features, classes, marginNames, outputs } = description;
    for (const feature of features) Object.freeze(Object.freeze(feature).categories);
    this.features = Object.freeze(features);
    this.classes = Object.freeze(classes);
    this.labelNames = Object.freeze(description.labelNames);
    this.objective = description.objective;
    this.outputs = outputs;
    this.rounds = description.rounds;
    this.treeCount = description.treeCount;
    this.history = record.history ?? {};
    this.warnings = [...(record.warnings ?? [])];
    this.#core = { native, names: features.map(({ name }) => name), marginNames, outputs };
    this.#hasProbabilities = description.hasProbabilities;
  }

  /**
   * Reads a model that wasmboost or XGBoost (1.7 or later) saved, as UBJSON or JSON.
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
    const [bytes] = await Promise.all([readModelFile(input), startWasm(wasm)]);
    const native = NativeModel.parse(bytes, settings);
    const description = native.use((loaded) => loaded.describe() as Description);
    const warnings = native.use((loaded) => loaded.warnings() as string[]);
    return construct(native, description, { warnings });
  }

  /**
   * A prediction for each row, laid out as by XGBoost's `Booster.predict`: rows × outputs, or
   * rows × trees for leaves. A classifier gives probabilities; see {@link classify} for labels.
   */
  predict(table: Table, options?: ModelPredictOptions): Float32Array {
    checkOptions(options, rules.predictRules);
    return new Scoring(this.#core, table).all(options?.output ?? 'value', options?.rounds);
  }

  /** The most likely label of each row. */
  classify(table: Table, options?: ClassifyOptions): Label[] {
    checkOptions(options, rules.classifyRules);
    const { classes, outputs } = this;
    if (!this.#choosesOneClass) {
      const hint = this.#hasProbabilities ? 'probabilities' : 'predict';
      throw unsupported(`This ${this.objective} model does not choose one class. Use ${hint}.`);
    }
    if (options?.threshold !== undefined && (classes.length > 2 || !this.#hasProbabilities)) {
      const message = 'threshold needs a model that gives the probabilities of two classes.';
      throw new WasmboostError('INVALID_OPTION', message);
    }
    const scoring = new Scoring(this.#core, table);
    const scores = scoring.all(this.#hasProbabilities ? 'probability' : 'value', options?.rounds);
    const threshold = options?.threshold ?? 0.5;
    return Array.from({ length: scoring.rows }, (_, row) => {
      const start = row * outputs;
      if (classes.length > 2) return classes[largest(scores.subarray(start, start + outputs))];
      return classes[(scores[start + outputs - 1] ?? 0) > threshold ? 1 : 0];
    }) as Label[];
  }

  /** For each class, the probability of each row. With several labels, the keys are their names. */
  probabilities(table: Table, options?: RoundsOptions): Record<string, Float32Array> {
    checkOptions(options, rules.roundsRules);
    const { outputs, labelNames } = this;
    const scores = new Scoring(this.#core, table).all('probability', options?.rounds);
    const columns = Array.from({ length: outputs }, (_, output) =>
      new Float32Array(scores.length / outputs).map(
        (_, row) => scores[row * outputs + output] ?? 0,
      ),
    );
    if (outputs === 1) columns.unshift(new Float32Array(scores).map((positive) => 1 - positive));
    const names = this.#choosesOneClass ? this.classes : outputs > 1 ? labelNames : [];
    return Object.fromEntries(columns.map((column, at) => [String(names[at] ?? at), column]));
  }

  /**
   * Exact SHAP values, laid out as by XGBoost's `pred_contribs`: rows × outputs × (features + 1).
   * The last of each run is the bias, and a run sums to its margin.
   */
  explain(table: Table, options?: RoundsOptions): Float32Array {
    checkOptions(options, rules.roundsRules);
    return new Scoring(this.#core, table).all('contributions', options?.rounds);
  }

  /** The SHAP values of one row, an object or an array, by name and largest first. */
  explainRow(row: object, options?: ExplainRowOptions): Explanation {
    checkOptions(options, rules.explainRowRules);
    const { features, classes, outputs } = this;
    const shares = this.explain([row], { rounds: options?.rounds });
    const side = features.length + 1;
    const margins = Array.from({ length: outputs }, (_, output) =>
      shares.subarray(output * side, (output + 1) * side).reduce((sum, share) => sum + share),
    );
    const output = this.#outputToExplain(options ?? {}, margins);
    // With one margin for two classes, what speaks for one speaks against the other.
    const isFlipped = outputs === 1 && options?.class !== undefined && options.class === classes[0];
    const signed = (value = 0) => (isFlipped ? 0 - value : value);
    const contributions = features.map(({ name }, column) => ({
      feature: name,
      value: cellOf(row, name, column),
      contribution: signed(shares[output * side + column]),
    }));
    contributions.sort((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution));
    return {
      output,
      ...(this.#choosesOneClass && { class: classes[outputs > 1 ? output : isFlipped ? 0 : 1] }),
      bias: signed(shares[output * side + side - 1]),
      margin: signed(margins[output]),
      contributions,
    };
  }

  /**
   * SHAP interaction values, laid out as by XGBoost's `pred_interactions`:
   * rows × outputs × (features + 1) × (features + 1). Each line sums to a value of {@link explain}.
   */
  interactions(table: Table, options?: RoundsOptions): Float32Array {
    checkOptions(options, rules.roundsRules);
    return new Scoring(this.#core, table).all('interactions', options?.rounds);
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
    const { grid: wanted = DEFAULT_GRID, output: kind = 'value', rounds } = options ?? {};
    const column = this.#columnOf(feature);
    const described = this.features[column] as Feature;
    const columnOf = (rows: Table) => new Scoring(this.#core, rows).column(column);
    const grid =
      typeof wanted === 'number'
        ? chooseGrid(columnOf(table), described, wanted)
        : columnOf(wanted.map((value) => ({ [feature]: value })));
    const output = kind === 'value' && this.objective === 'multi:softmax' ? 'probability' : kind;
    const sweep = { column, grid, output, width: this.outputs, rounds } as const;
    const scoring = new Scoring(this.#core, table);
    scoring.readMargins();
    return {
      values:
        typeof wanted === 'number' ? [...grid].map((it) => toCell(it, described)) : [...wanted],
      mean: meanOutputs(scoring, sweep),
    };
  }

  /** One of the {@link treeCount} trees as plain objects, with the names of features and categories. */
  tree(index: number): Tree {
    if (this.treeCount === 0) throw unsupported('The model has no trees.');
    check('The index of a tree', index, anInteger(0, this.treeCount - 1));
    const flat = this.#core.native.use((loaded) => loaded.tree(index) as FlatTree);
    return nestTree(flat, this.features);
  }

  /** The model as an XGBoost file. The same model always gives the same bytes. */
  save(options?: SaveOptions): Uint8Array<ArrayBuffer> {
    checkOptions(options, rules.saveRules);
    const { native } = this.#core;
    if (options?.format !== 'json') return native.bytes.slice();
    return native.use((loaded) => loaded.save(true)) as Uint8Array<ArrayBuffer>;
  }

  /** False for regression, and for several yes-or-no labels. */
  get #choosesOneClass(): boolean {
    if (this.outputs === 1) return this.classes.length === 2;
    return this.classes.length === this.outputs && !this.objective.startsWith('binary:');
  }

  #outputToExplain({ class: label, output }: ExplainRowOptions, margins: number[]): number {
    if (label === undefined) {
      if (output !== undefined) check('output', output, anInteger(0, this.outputs - 1));
      return output ?? (this.#choosesOneClass ? largest(margins) : 0);
    }
    if (output !== undefined) {
      throw new WasmboostError('INVALID_OPTION', 'Give either class or output, not both.');
    }
    const index = this.#choosesOneClass ? this.classes.indexOf(label) : -1;
    if (index < 0) throw invalidOption('class', 'one of model.classes', label);
    return this.outputs > 1 ? index : 0;
  }

  #columnOf(feature: string): number {
    const { names } = this.#core;
    const column = names.indexOf(feature);
    if (column >= 0) return column;
    const hint = didYouMean(String(feature), names);
    throw new WasmboostError('INVALID_OPTION', `The model has no feature ${show(feature)}.${hint}`);
  }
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
  const parsed: unknown = typeof description === 'string' ? JSON.parse(description) : description;
  return construct(new NativeModel(bytes), parsed as Description, record);
}

/** The index of the first largest value. */
function largest(values: ArrayLike<number>): number {
  let best = 0;
  for (let at = 1; at < values.length; at++) if ((values[at] ?? 0) > (values[best] ?? 0)) best = at;
  return best;
}

function cellOf(row: object, name: string, column: number): Cell {
  const cells = row as Record<string, Cell>;
  const value = cells[Array.isArray(row) || ArrayBuffer.isView(row) ? column : name];
  const isInherited = value === (Object.prototype as Record<string, unknown>)[name];
  return isInherited || value === Object.prototype ? null : (value ?? null);
}

function unsupported(message: string): WasmboostError {
  return new WasmboostError('UNSUPPORTED', message);
}
