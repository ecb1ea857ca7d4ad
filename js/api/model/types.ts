import type { ColumnType } from '../../protocol/reading.js';
import type { WarningOptions } from './warnings.js';
import type { Cell } from '../../input/tables.js';
import type { WasmInput } from '../../common/assets.js';

/** One of a classifier's labels, as it was in the training data. */
export type Label = string | number | boolean;

/** A column that the model reads. */
export interface Feature {
  /** `f0`, `f1`, … if the model was trained without names. */
  readonly name: string;
  /** How its values are read. */
  readonly type: ColumnType;
  /** A category column's names, by code. Without them, its values are the codes themselves. */
  readonly categories?: readonly string[];
  /** What is taken off each value, where 32-bit floats would otherwise merge them. */
  readonly offset?: number;
  /** CatBoost knows its categories by hash, so it takes names even without `categories`. */
  readonly hashed?: true;
}

/** The library that a model was converted from. */
export interface Origin {
  /** Whose file it was. */
  readonly library: 'LightGBM' | 'CatBoost';
  /** That library's name for the objective. */
  readonly objective: string;
}

/** Each metric after each round: `history.validation.auc[0]` is that of the first. */
export type History = Readonly<Record<string, Readonly<Record<string, readonly number[]>>>>;

/** A model file: its bytes, its text, or somewhere to read it from. */
export type ModelInput = ArrayBufferLike | ArrayBufferView | string | Blob | URL | Response;

/** Options of {@link Model.load}. The first three name what an XGBoost file does not. */
export interface LoadOptions {
  /** A name for each feature, in order. */
  features?: readonly string[];
  /** For a feature, the names of its categories in the order of their codes. */
  categories?: Readonly<Record<string, readonly (string | number)[]>>;
  /** The labels that XGBoost knew as 0, 1, …. */
  classes?: readonly string[] | readonly number[] | readonly boolean[];
  /** The number that meant missing in training, as in `XGBRegressor(missing=0)`, if the file omits it. */
  missing?: number;
  /**
   * `'best'` cuts the model at the file's `best_iteration`, where XGBoost's scikit-learn classes
   * stop. It is the default for a file that one of them saved, and `'all'` for any other.
   */
  rounds?: 'all' | 'best';
  /** `wasmboost-predict.wasm`, where it cannot be fetched or compiled. The first load settles it. */
  wasm?: WasmInput;
}

/** Options of the methods that score rows. */
export interface RoundsOptions extends WarningOptions {
  /** Use only this many of the first rounds; 0 gives the intercept alone. Not for `autoTrain`'s models. */
  rounds?: number;
}

/** Options of {@link Model.predict}. */
export interface ModelPredictOptions extends RoundsOptions {
  /** The prediction (the default), the margin before its transform, or each tree's leaf index. */
  output?: 'value' | 'margin' | 'leaf';
}

/** Options of {@link Model.classify}. */
export interface ClassifyOptions extends RoundsOptions {
  /** Of two classes, the positive one is chosen above this probability, not `model.threshold`. */
  threshold?: number;
}

/** Options of {@link Model.interval}. */
export interface IntervalOptions extends WarningOptions {
  /** The share of rows whose label should lie within their range; 0.8 by default. */
  coverage?: number;
}

/** A range for each row's label. */
export interface Interval {
  /** The lower ends. */
  lower: Float32Array;
  /** The upper ends. */
  upper: Float32Array;
}

/** Options of {@link Model.explainRow}. */
export interface ExplainRowOptions extends RoundsOptions {
  /** The class to explain. By default, the predicted one of many, or the second of two. */
  class?: Label;
  /** The index of the output to explain, for a model with several targets or quantiles. */
  output?: number;
}

/** What one feature added to one row's margin. */
export interface Contribution {
  /** The feature's name. */
  feature: string;
  /** Its value in the row; `null` if there was none. */
  value: Cell;
  /** Its SHAP value. */
  contribution: number;
}

/** Why one row got its margin. */
export interface Explanation {
  /** The index of the output that is explained. */
  output: number;
  /** For a classifier, the class that a higher margin favours. */
  class?: Label;
  /** The mean margin of the training rows. */
  bias: number;
  /** The bias plus all contributions. */
  margin: number;
  /** One for each feature, the largest in magnitude first. */
  contributions: Contribution[];
}

/** XGBoost's measures of a feature: how many splits use it, and their mean or total gain or cover. */
export type ImportanceType = 'weight' | 'gain' | 'cover' | 'total_gain' | 'total_cover';

/** Options of {@link Model.partialDependence}. */
export interface PartialDependenceOptions extends RoundsOptions {
  /**
   * The values to try, or how many at most to take from the table: evenly spaced quantiles of a
   * number, or the most frequent categories. 20 by default. Free text needs its values given.
   */
  grid?: number | readonly Cell[];
  /** What to average. The default `'value'` gives each class's probability for `multi:softmax`. */
  output?: 'value' | 'margin';
}

/** The mean prediction as one feature varies. */
export interface PartialDependence {
  /** The values that were tried. Those taken from a date column are in milliseconds. */
  values: Cell[];
  /** Values × outputs, in row-major order. */
  mean: Float32Array;
}

/** Options of {@link Model.save}. */
export interface SaveOptions {
  /** UBJSON, the default, is smaller and quicker to load. Name the file `.ubj` or `.json` to match. */
  format?: 'ubj' | 'json';
}
