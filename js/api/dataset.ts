import { type DataOptions, aName, dataRules, storageRules } from './data-options.js';
import { Call, type CallSetup, runCall } from '../client/call.js';
import { Data, readData } from './data.js';
import { mark } from '../common/copies.js';
import { WasmboostError } from '../common/errors.js';
import { type ColumnType, type Source, columnRules } from '../input/index.js';
import { aString, check, checkOptions, rule } from '../common/options.js';
import type { Rules } from '../common/options.js';
import { snapshot } from './snapshot.js';
import { type CallOptions, callRules } from '../client/call-options.js';

/** Options of {@link Dataset.from}. */
export interface DatasetOptions extends DataOptions {
  /** The training data, if these rows are for validation: they are read by its columns and types. */
  reference?: Dataset;
  /** The column that a split's `by` will name. Its exact values are kept beside the rows. */
  orderBy?: string;
}

/** Options of {@link Dataset.open}. */
export interface OpenOptions extends CallOptions {
  /** Bytes of its pages to keep in memory; 256 MiB by default. */
  memoryLimit?: number;
}

/** A feature of a data set. */
export interface DatasetColumn {
  /** Its name; `f0`, `f1`, … if the source has none. */
  readonly name: string;
  /** How its values were read. */
  readonly type: ColumnType;
  /** How many rows have no value. */
  readonly missing: number;
  /** The names of its categories, in order of first appearance. */
  readonly categories?: readonly string[];
}

/** Where a data set's pages are, and how much they have been read. */
export interface DatasetStats {
  /** How many pages it has, binned and raw. */
  pages: number;
  /** Bytes of pages in the engine's memory. */
  bytesInMemory: number;
  /** Bytes of pages in the cache. */
  bytesInCache: number;
  /** Bytes that have been read back from the cache. */
  bytesRead: number;
  /** How many passes have been made over the pages. */
  passes: number;
  /** The cache in use. */
  cache: 'indexeddb' | 'opfs' | 'file' | 'memory';
  /**
   * Rows times trees that were walked for margins which the prediction cache did not have.
   * A diagnostic, which may change or go between releases.
   */
  treeVisits: number;
}

/** A data set that is kept under a name. */
export interface SavedDataset {
  /** What `Dataset.open` takes. */
  name: string;
  /** How many rows it has. */
  rows: number;
  /** How many features it has. */
  columnCount: number;
  /** The cache that holds it. */
  cache: 'indexeddb' | 'opfs' | 'file';
  /** The size of its pages. */
  bytes: number;
  /** When it was written. */
  savedAt: Date;
}

const datasetRules: Rules<DatasetOptions> = {
  ...dataRules,
  reference: rule('a Dataset', (value) => value instanceof Dataset),
  orderBy: aString,
};
const openRules: Rules<OpenOptions> = { ...callRules, memoryLimit: storageRules.memoryLimit };

/** The data of each `Dataset` that has not been disposed. */
const live = new WeakMap<Dataset, Data>();
const forgotten = new FinalizationRegistry((data: Data) => void letGo(data));

/** Rows that have been read and binned once, to train on or to score many times. */
export class Dataset {
  /** How many rows it has. */
  readonly rows: number;
  /** Its features, in order. */
  readonly columns: readonly DatasetColumn[];
  /** What reading it found worth telling you. */
  readonly warnings: readonly string[];

  static {
    mark(this, 'Dataset');
  }

  private constructor(data: unknown) {
    if (!(data instanceof Data)) {
      throw new WasmboostError('INVALID_OPTION', 'Make a Dataset with Dataset.from or .open.');
    }
    ({ rows: this.rows, columns: this.columns, warnings: this.warnings } = data.info);
    data.retain();
    data.engine.users++;
    live.set(this, data);
    forgotten.register(this, data, this);
  }

  /**
   * Reads a source into pages.
   *
   * @example
   * const data = await Dataset.from(csv(file), { label: 'species' });
   */
  static async from(source: Source, options: DatasetOptions = {}): Promise<Dataset> {
    checkOptions(options, datasetRules);
    options = snapshot(options);
    if (source instanceof Dataset) {
      throw new WasmboostError('INVALID_DATA', 'The source is a Dataset already.');
    }
    return Dataset.#make({ ...options, sources: [source] }, (call) => {
      const reference = options.reference && useDataset(call, options.reference);
      return readData(call, source, options, { reference, forScoring: Boolean(reference) });
    });
  }

  /** Opens a data set that was kept with `storage.name`, without reading its source again. */
  static async open(name: string, options: OpenOptions = {}): Promise<Dataset> {
    check('name', name, aName);
    checkOptions(options, openRules);
    options = snapshot(options);
    return Dataset.#make(options, async (call) => {
      const data = new Data(call.engine).usedBy(call);
      const { memoryLimit } = options;
      data.info = await call.request('openData', { id: data.id, name, memoryLimit });
      return data;
    });
  }

  /** The data sets that are kept, by name. */
  static async list(): Promise<SavedDataset[]> {
    return (await runCall({}, (call) => call.request('list', 'datasets'))) as never;
  }

  /** Deletes a kept data set, and says whether there was one. Open copies work until disposed. */
  static async delete(name: string): Promise<boolean> {
    check('name', name, aName);
    return runCall({}, (call) => call.request('delete', { collection: 'datasets', name }));
  }

  /** Where its pages are, and how much they have been read. */
  async stats(): Promise<DatasetStats> {
    const { engine, id } = dataOf(this);
    return engine.request('stats', [id]);
  }

  /**
   * Frees its memory and, unless it has a name, its cache. Calls that are using it finish first,
   * and this does not wait for them.
   */
  async dispose(): Promise<void> {
    const data = live.get(this);
    live.delete(this);
    forgotten.unregister(this);
    if (data) await letGo(data);
  }

  /** It names and takes hold of the data last of all, so that a call which fails leaves no trace. */
  static async #make(options: CallSetup, read: (call: Call) => Promise<Data>): Promise<Dataset> {
    const call = new Call(options);
    try {
      const data = await call.race(read(call));
      await call.flush();
      await call.commit('nameData', data.id);
      return new Dataset(data);
    } finally {
      await call.end();
    }
  }
}

/** @internal The data of a `Dataset`, kept until `call` ends. */
export function useDataset(call: Call, dataset: Dataset): Data {
  return dataOf(dataset).usedBy(call);
}

/** @internal Refuses options that can no longer have an effect. */
export function refuseReadingOptions(options: object): void {
  for (const name of [...Object.keys(columnRules), 'maxBin', 'storage']) {
    if ((options as Record<string, unknown>)[name] === undefined) continue;
    throw new WasmboostError(
      'INVALID_OPTION',
      `${name} has no effect on a Dataset, whose rows are read already. Give it to Dataset.from.`,
    );
  }
}

function dataOf(dataset: Dataset): Data {
  const data = live.get(dataset);
  if (!data) throw new WasmboostError('DISPOSED', 'The data set was disposed.');
  if (data.engine.ended) {
    const message = 'The data set went with the engine that held it. Build or open it again.';
    throw new WasmboostError('DISPOSED', message, { cause: data.engine.ended });
  }
  return data;
}

function letGo(data: Data): Promise<void> {
  data.engine.users--;
  return data.release();
}
