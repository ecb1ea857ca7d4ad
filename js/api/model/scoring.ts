// Tables pass through wasm a batch at a time, and results come back in slices, so that its memory
// stays small however large either is.

import type { LoadedModel } from '#wasm/predict';
import { WasmboostError } from '../../common/errors.js';
import { packTable } from '../../input/pack.js';
import type { PackedTable } from '../../input/pack.js';
import { invalidData } from '../../input/tables.js';
import type { Table } from '../../input/tables.js';
import { show } from '../../common/options.js';
import type { NativeModel } from './native.js';

/** 1 MiB of results. */
const SLICE_VALUES = 1 << 18;

/** `Output` in src/model/scorer.rs. */
export type Output =
  | 'value'
  | 'margin'
  | 'probability'
  | 'classProbabilities'
  | { class: number | undefined }
  | 'leaf'
  | 'contributions'
  | 'interactions';

/** Rows of a table that wasm holds. */
interface HeldBatch {
  loaded: LoadedModel;
  /** The table's row at which they begin. */
  first: number;
  rows: number;
}

/** What scoring needs of a model. */
export interface Core {
  native: NativeModel;
  names: readonly string[];
  /** The columns that were the base margins in training. */
  marginNames: readonly string[];
  outputs: number;
}

/** One pass of a table through a model. */
export class Scoring {
  readonly rows: number;
  readonly #table: PackedTable;

  constructor(
    private readonly model: Core,
    private readonly table: Table,
  ) {
    this.#table = packTable(table, model.names);
    const { rows, baseMargin } = this.#table;
    if (baseMargin && baseMargin.length !== rows * model.outputs) {
      throw invalidData(`baseMargin needs ${model.outputs} values for each of ${rows} rows.`);
    }
    this.rows = rows;
  }

  /** The output for every row. */
  all(output: Output, rounds?: number): Float32Array {
    const width = this.model.native.use((loaded) => loaded.select(output, rounds));
    const values = allocate(this.rows * width);
    this.readMargins();
    this.forEachBatch((batch) => this.score(batch, output, rounds, values, batch.first * width));
    return values;
  }

  /** Takes the base margins from the columns that held them in training, unless a matrix gave them. */
  readMargins(): void {
    const { native, marginNames, outputs } = this.model;
    if (marginNames.length === 0 || this.#table.baseMargin || this.rows === 0) return;
    const packed = packTable(this.table, marginNames);
    const absent = marginNames.find((name) => !packed.has(name));
    if (absent !== undefined) {
      throw invalidData(
        `The table has no column ${show(absent)}, which was the baseMargin in training. ` +
          'Add it, or pass a matrix with a baseMargin.',
      );
    }
    const margins = allocate(this.rows * outputs);
    let offset = 0;
    for (const batch of packed.batches) {
      margins.set(
        native.use((loaded) => loaded.margins(batch)),
        offset,
      );
      offset += batch.rows * outputs;
    }
    this.#table.baseMargin = margins;
  }

  /** One feature of every row, as the trees see it. */
  column(index: number): Float32Array {
    const values = allocate(this.rows);
    this.forEachBatch(({ loaded, first }) => values.set(loaded.column(index), first));
    return values;
  }

  /** Calls `visit` for each batch, while wasm holds it. */
  forEachBatch(visit: (batch: HeldBatch) => void): void {
    let first = 0;
    for (const batch of this.#table.batches) {
      this.model.native.use((loaded) => {
        try {
          loaded.read(batch);
          visit({ loaded, first, rows: batch.rows });
        } finally {
          loaded.release();
        }
      });
      first += batch.rows;
    }
  }

  /** Writes the batch's output to `out`, from `offset` on. */
  score(
    { loaded, first, rows }: HeldBatch,
    output: Output,
    rounds: number | undefined,
    out: Float32Array,
    offset: number,
  ): void {
    const width = loaded.select(output, rounds);
    const step = Math.ceil(SLICE_VALUES / Math.max(width, this.model.outputs));
    for (let start = 0; start < rows; start += step) {
      const end = Math.min(rows, start + step);
      const baseMargin = this.#baseMargin(first + start, first + end);
      loaded.score(start, end, baseMargin, out, offset + start * width);
    }
  }

  #baseMargin(start: number, end: number): Float32Array | undefined {
    const { baseMargin } = this.#table;
    if (!baseMargin) return undefined;
    const { outputs } = this.model;
    return new Float32Array((end - start) * outputs).map((_, index) => {
      const margin = baseMargin[start * outputs + index];
      if (typeof margin === 'number' && Number.isFinite(Math.fround(margin))) return margin;
      const row = start + Math.floor(index / outputs);
      throw invalidData(`The baseMargin of row ${row} is not a finite number.`);
    });
  }
}

function allocate(length: number): Float32Array {
  try {
    // Offsets into it cross to wasm as 32 bits.
    if (length < 2 ** 31) return new Float32Array(length);
  } catch {
    // Reported below.
  }
  const message = `The result has ${length} values, which is too many. Score fewer rows at a time.`;
  throw new WasmboostError('OUT_OF_MEMORY', message);
}
