// Tables pass through wasm a batch at a time, and results come back in slices, so that its memory
// stays small however large either is.

import type { LoadedModel } from '#wasm/predict';
import { WasmboostError } from '../../common/errors.js';
import { packTable } from '../../input/pack.js';
import type { PackedTable } from '../../input/pack.js';
import type { Table } from '../../input/tables.js';
import type { Finding } from '../../protocol/reading.js';
import type { NativeModel } from './native.js';
import type { Interval } from './types.js';
import { type WarningOptions, warnOnce } from './warnings.js';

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
  | 'spread'
  | 'contributions'
  | 'interactions';

/** Rows of a table that wasm holds. */
interface HeldRows {
  loaded: LoadedModel;
  /** The table's row at which they begin. */
  first: number;
  rows: number;
}

/** What scoring needs of a model. */
export interface Core {
  /** The `Model` itself, whose warnings are given once. */
  owner: object;
  native: NativeModel;
  names: readonly string[];
  /** Its features, and the columns that were the base margins in training. */
  needs: readonly string[];
  outputs: number;
}

/** One pass of a table through a model. */
export class Scoring {
  readonly rows: number;
  readonly #table: PackedTable;

  constructor(
    private readonly model: Core,
    table: Table,
    private readonly options: WarningOptions & { rounds?: number } = {},
  ) {
    this.#table = packTable(table, model.needs);
    this.rows = this.#table.rows;
  }

  /** The output for every row. */
  all(output: Output): Float32Array {
    const width = this.model.native.use((loaded) => loaded.select(output, this.options.rounds));
    const values = allocate(this.rows * width);
    this.forEach((held) => this.score(held, output, values, held.first * width));
    return values;
  }

  /** The two ends of every row's range. */
  interval(coverage: number): Interval {
    this.model.native.use((loaded) => loaded.select('spread'));
    const [lower, upper] = [allocate(this.rows), allocate(this.rows)];
    this.forEach((held) => {
      const { loaded, first, rows } = held;
      const own = (ends: Float32Array) => ends.subarray(first, first + rows);
      this.score(held, 'value', lower, first);
      this.score(held, 'spread', upper, first);
      loaded.widen(own(lower), own(upper), coverage);
    });
    return { lower, upper };
  }

  /** The columns that the trees see, and any base margins of the model's own making, by name. */
  prepared(): Record<string, Float32Array> {
    const names = this.model.native.use((loaded) => loaded.preparedNames());
    const columns = names.map((name) => [name, allocate(this.rows)] as const);
    this.forEach(({ loaded, first }) =>
      columns.forEach(([, column], at) => column.set(loaded.preparedColumn(at), first)),
    );
    return Object.fromEntries(columns);
  }

  /** One feature of every row, less any offset. The others may be absent. */
  column(index: number): Float64Array {
    const column = new Float64Array(this.rows);
    this.#read(true, ({ loaded, first }) => column.set(loaded.column(index), first));
    return column;
  }

  /** Every feature of the first row, less any offset. */
  firstRow(): number[] {
    let values: number[] = [];
    this.#read(true, ({ loaded, first }) => {
      if (first === 0) values = this.model.names.map((_, at) => loaded.column(at)[0] ?? NaN);
    });
    return values;
  }

  /** How the rows differ from those of training. */
  check(): Finding[] {
    return this.#read(true, () => {});
  }

  /** Calls `visit` for each run of rows, while wasm holds it. */
  forEach(visit: (held: HeldRows) => void): void {
    warnOnce(this.model.owner, this.#read(false, visit), this.options);
  }

  /** Writes the output of the rows to `out`, from `offset` on. */
  score({ loaded, rows }: HeldRows, output: Output, out: Float32Array, offset: number): void {
    const width = loaded.select(output, this.options.rounds);
    const step = Math.ceil(SLICE_VALUES / Math.max(width, this.model.outputs));
    for (let start = 0; start < rows; start += step) {
      loaded.score(start, Math.min(rows, start + step), out, offset + start * width);
    }
  }

  #read(isChecked: boolean, visit: (held: HeldRows) => void): Finding[] {
    const { native } = this.model;
    const table = native.use((loaded) => loaded.openTable(isChecked));
    let first = 0;
    let findings: Finding[] | undefined;
    const take = (batch?: object) =>
      native.use((loaded) => {
        loaded.read(table, batch);
        for (let rows; (rows = loaded.nextRows(table)); first += rows)
          visit({ loaded, first, rows });
      });
    try {
      for (const batch of this.#table.batches) take(batch);
      take();
    } finally {
      findings = native.use((loaded) => loaded.closeTable(table) as Finding[] | undefined);
    }
    return findings ?? [];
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
