/**
 * Gradient-boosted trees that train in the browser and in Node. Importing this starts nothing.
 *
 * @packageDocumentation
 */

export { autoTrain } from './api/auto-train.js';
export type { AutoTrainOptions } from './api/auto-train.js';
export { Checkpoint } from './api/checkpoint.js';
export type { SavedCheckpoint } from './api/checkpoint.js';
export type { DataOptions, StorageOptions } from './api/data-options.js';
export { Dataset } from './api/dataset.js';
export type {
  DatasetColumn,
  DatasetOptions,
  DatasetStats,
  OpenOptions,
  SavedDataset,
} from './api/dataset.js';
export { configure, engineInfo, shutdown } from './api/engine.js';
export type { EngineInfo } from './api/engine.js';
export type { Configuration, WasmUrls } from './client/settings.js';
export { WasmboostError } from './common/errors.js';
export type { Advice, ErrorCode } from './common/errors.js';
export { csv } from './api/csv.js';
export { fileFormat } from './input/file-format.js';
export type { FileFormat } from './input/file-format.js';
export { json, jsonl } from './input/json/source.js';
export type { JsonOptions } from './input/json/source.js';
export { matrix, sparseMatrix } from './input/index.js';
export type {
  ArrowTable,
  Batches,
  Cell,
  ColumnOptions,
  Columns,
  ColumnType,
  CsvInput,
  CsvOptions,
  CsvSource,
  FileSource,
  Markers,
  Matrix,
  MatrixInit,
  Source,
  SparseMatrix,
  SparseMatrixInit,
  Table,
} from './input/index.js';
export { inspect } from './api/inspect.js';
export type {
  FileLayout,
  InspectedColumn,
  Inspection,
  InspectOptions,
  Note,
} from './api/inspect.js';
export { Model } from './api/import.js';
export type * from './api/model/public-types.js';
export { toOnnx } from './api/onnx.js';
export type { OnnxOptions } from './api/onnx.js';
export type { MetricName, ObjectiveName, Params } from './api/params.js';
export type { WasmInput } from './common/assets.js';
export { assess } from './api/assess.js';
export { evaluate, predict, predictBatches } from './api/scoring.js';
export type {
  EvaluateOptions,
  PredictBatchesOptions,
  PredictionBatch,
  PredictOptions,
} from './api/scoring.js';
export { crossValidate } from './api/selection/cross-validate.js';
export type {
  CrossValidateOptions,
  CrossValidation,
  FoldsEvent,
  Spread,
} from './api/selection/cross-validate.js';
export type { Folds } from './api/selection/folds.js';
export type { Split } from './api/split.js';
export { tune } from './api/selection/tune.js';
export type { Trial, TrialEvent, TuneOptions, Tuning } from './api/selection/tune-options.js';
export type { CallOptions, PeriodicTask } from './client/call-options.js';
export type { Status } from './protocol/status.js';
export { listStorage } from './api/storage.js';
export type { StoredItem } from './protocol/stored.js';
export { train } from './api/train.js';
export type {
  CheckpointOptions,
  CustomMetric,
  Derivatives,
  HoldOut,
  RoundEvent,
  Targets,
  TrainOptions,
} from './api/train-options.js';
export { writePredictions, writePrepared } from './api/write-csv.js';
export type {
  WriteBytes,
  WriteCsvOptions,
  WritePredictionsOptions,
  WrittenCsv,
} from './api/write-csv.js';
