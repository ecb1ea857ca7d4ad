// What the caller's thread and the thread that decodes Parquet say to each other.

import type { Batch } from '../batch.js';
import type { ColumnFilter } from '../views.js';

/** The decoder has one file open at a time, and reads it once, as batches or as rows. */
export interface DecoderMethods {
  /** Reads the footer, and tells how many cells the wanted columns have. */
  open(size: number, wanted: ColumnFilter): number;
  nextBatches(spellsNested: boolean): Batch[] | undefined;
  nextRows(): DecodedRows | undefined;
  close(): void;
}

/** The bytes stay with the caller's thread, which has the page's files, buffers and `fetch`. */
export interface FileMethods {
  slice(start: number, end: number): ArrayBuffer;
}

/** Rows of a row group, few enough that taking the message holds no page up. */
export interface DecodedRows {
  columns: [name: string, cells: ArrayLike<unknown>][];
  endsGroup: boolean;
}
