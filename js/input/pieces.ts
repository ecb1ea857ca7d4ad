// Tables to messages for the worker: large ones are sliced, and tiny ones are gathered.

import { isNumberArray } from './batch.js';
import type { Batch, Grid, Spell } from './batch.js';
import { BatchBuilder, Keys } from './builder.js';
import { refuseMisspelt } from './misspelt.js';
import type { NamedKeys } from './misspelt.js';
import { slicesOf } from './slices.js';
import { invalidData, isFile, readingRows, ROW_VALUE_NAMES } from './tables.js';
import type { ColumnFilter, RecordsView, View } from './views.js';

/** One message for the worker. One without batches only gives the caller's event loop a turn. */
export interface Piece {
  /** `file` starts a file: with its dialect if `bytes` follow, and null if `batches` do. */
  message: { batches: Batch[] } | { bytes: Uint8Array } | { file: object | null };
  transfer: ArrayBuffer[];
}

export interface TablePiece extends Piece {
  message: { batches: Batch[] };
}

/** A piece is sent once it has taken this long, however few rows it has. */
const PIECE_MS = 12;
const PIECE_CELLS = 1 << 16;
/** A smaller matrix is cheaper to copy cell by cell than to send on its own. */
const SMALL_MATRIX_CELLS = 1 << 11;
/** Row objects searched for keys between two looks at the clock. */
const KEY_STEP_ROWS = 64;

/** Cuts a sequence of tables into pieces. Each is copied before the next is asked for. */
export class PieceMaker {
  private readonly keys = new Keys([], false);
  private hasRecords = false;
  private builder: BatchBuilder | undefined;
  private batches: Batch[] = [];
  private cells = 0;
  private started = performance.now();

  /** `named` are checked against the keys of row objects. */
  constructor(
    private readonly wanted: ColumnFilter,
    private readonly named: NamedKeys = [],
    private readonly spell?: Spell,
  ) {}

  *add(view: View): Generator<TablePiece> {
    if (view.form === 'records' && view.rows > 0) yield* this.learnKeys(view);
    if (view.form !== 'records' && view.matrix && (!view.write || isLarge(view.matrix.values))) {
      this.closeBatch();
      for (const batch of slicesOf(view, view.matrix, true)) {
        this.push(batch);
        if (this.isDue()) yield* this.flush();
      }
    } else {
      yield* this.gather(view);
    }
    if (this.isDue()) yield* this.flush();
  }

  /** Sends the rest. Only now are all the keys of a stream known. */
  *finish(): Generator<TablePiece> {
    if (!this.keys.closed) refuseMisspelt(this.named, this.keys.seen);
    yield* this.flush();
  }

  /** Sends what there is. */
  private *flush(): Generator<TablePiece> {
    this.closeBatch();
    const { batches } = this;
    [this.batches, this.cells] = [[], 0];
    yield pieceOf(batches);
    this.started = performance.now();
  }

  private *gather(view: View): Generator<TablePiece> {
    for (let row = 0; row < view.rows;) {
      if (!this.builder?.accepts(view)) this.closeBatch();
      const mostRows = view.batch < 0 ? view.rows - row : Infinity;
      this.builder ??= new BatchBuilder(view, this.keys, mostRows, this.spell);
      row = this.builder.add(view, row);
      if (this.builder.isFull) yield* this.flush();
    }
  }

  /** A whole table is searched, so that a rare key is a column too. A stream shows its width. */
  private *learnKeys({ records, batch }: RecordsView): Generator<TablePiece> {
    const rows = batch < 0 ? records.length : Number(!this.builder);
    for (let row = 0; row < rows; row++) {
      const record = readingRows(() => checkNoFile(records[row], row));
      this.keys.learn(record);
      if ((row + 1) % KEY_STEP_ROWS === 0 && this.isDue()) yield* this.flush();
    }
    if (!this.hasRecords && !this.builder) this.keys.narrowTo(this.wanted);
    this.hasRecords = true;
    this.keys.closed = batch < 0;
    if (this.keys.closed) refuseMisspelt(this.named, this.keys.seen);
  }

  private isDue(): boolean {
    return this.cells >= PIECE_CELLS || performance.now() - this.started >= PIECE_MS;
  }

  private closeBatch(): void {
    if (this.builder) this.push(this.builder.finish());
    this.builder = undefined;
  }

  private push(batch: Batch): void {
    this.batches.push(batch);
    this.cells += batch.grid.values.length + batch.rows;
  }
}

export function pieceOf(batches: Batch[]): TablePiece {
  return { message: { batches }, transfer: batches.flatMap(buffersOf) };
}

function checkNoFile(record: unknown, index: number): unknown {
  if (!isFile(record)) return record;
  throw invalidData(
    `Item ${index} is a file, but item 0 is a row. An array holds files or rows, not both.`,
  );
}

function isLarge(values: ArrayLike<unknown>): boolean {
  return values.length >= SMALL_MATRIX_CELLS && isNumberArray(values);
}

/** Copying a short array costs less than transferring it. */
const TRANSFER_BYTES = 1 << 12;

function buffersOf(batch: Batch): ArrayBuffer[] {
  const grids: (Grid | undefined)[] = [batch.grid, ...ROW_VALUE_NAMES.map((name) => batch[name])];
  return [batch.starts, batch.indices, ...grids.flatMap((grid) => [grid?.values, grid?.tags])]
    .filter((array) => array !== undefined && array.byteLength >= TRANSFER_BYTES)
    .map((array) => array?.buffer as ArrayBuffer);
}
