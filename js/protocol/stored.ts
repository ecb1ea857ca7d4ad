/** Something that wasmboost keeps in the origin's storage or, in Node, on disk. */
export interface StoredItem {
  /**
   * A `'cache'` is rows without a name: those of a running call or an open `Dataset`, in any tab or
   * process. They go when it is done with them.
   */
  kind: 'dataset' | 'checkpoint' | 'cache';
  /** What `Dataset.delete` or `Checkpoint.delete` takes. A cache or a damaged record has none. */
  name?: string;
  /** Its size, if it has a name. */
  bytes?: number;
  /** When it was written, if it has a name. */
  savedAt?: Date;
  /** Whether a tab or process, this one included, is using it. */
  inUse: boolean;
}
