import { type ColumnOptions, columnRules } from '../input/index.js';
import { aBoolean, anInteger, atLeast, oneOf, rule, shape } from '../common/options.js';
import type { Rules } from '../common/options.js';
import { type CallOptions, callRules } from '../client/call-options.js';

/** Where a data set's pages are kept. */
export interface StorageOptions {
  /**
   * Bytes of this data set's pages to keep in memory; the rest go to the cache. 256 MiB by default.
   * Pages in flight and the state of each row come on top.
   */
  memoryLimit?: number;
  /** Keep the unbinned values too. `train` sets it when it reads a source and needs them. */
  keepRaw?: boolean;
  /** Where pages past the limit go: `'indexeddb'` by default, and `'file'` in Node. */
  cache?: 'indexeddb' | 'opfs' | 'file' | 'memory';
  /** Keep the data set in the cache under this name, for `Dataset.open`. */
  name?: string;
}

/** How a source becomes a data set. */
export interface DataOptions extends ColumnOptions, CallOptions {
  /** Of two classes, the one whose probability is predicted. By default, the later in sort order. */
  positiveClass?: string | number | boolean;
  /** The most bins for a column; 256 by default. The same as `params.max_bin`. */
  maxBin?: number;
  /** Where its pages are kept. */
  storage?: StorageOptions;
}

export const aName = rule(
  'a string of 1 to 1,000 characters',
  (value) => typeof value === 'string' && value.length > 0 && value.length <= 1000,
);

export const storageRules: Rules<StorageOptions> = {
  memoryLimit: atLeast(0),
  keepRaw: aBoolean,
  cache: oneOf('indexeddb', 'opfs', 'file', 'memory'),
  name: aName,
};

export const dataRules: Rules<DataOptions> = {
  ...columnRules,
  ...callRules,
  positiveClass: rule('a string, a number or a boolean', (value) =>
    ['string', 'number', 'boolean'].includes(typeof value),
  ),
  maxBin: anInteger(2, 65_535),
  storage: shape(storageRules),
};
