// Every kind of table reaches Rust in the form below; src/wasm/input/batch.rs is the other side.
// JavaScript only says what each cell is. What it means is decided in src/table.

import { isDate } from '../common/kinds.js';

/** What a cell holds. Mirrors `Tag` in src/table/grid.rs. */
export const Tag = {
  absent: 0,
  number: 1,
  boolean: 2,
  date: 3,
  text: 4,
  other: 5,
  time: 6,
} as const;

/** Untagged numbers in row-major order, or tagged cells in column-major order. */
export interface Grid {
  rows: number;
  columns: number;
  /**
   * A number (NaN if missing), 0 or 1, milliseconds of a date or a time, or the index of a text.
   * For a list or an object, 0 or one more than the index of its text.
   */
  values: Float32Array | Float64Array;
  tags?: Uint8Array;
  /** The texts, each followed by a line feed so that no surrogate pair forms across two. */
  text?: string;
  /** The length of each text, in UTF-16 units. */
  textLengths?: Uint32Array;
}

/** What a file's own schema says of a column. Mirrors `Hint` in src/table/batch.rs. */
export type Hint = 'category' | 'index';

/** Consecutive rows. */
export interface Batch {
  rows: number;
  columns: number;
  /** Absent where columns are known by position. */
  names?: readonly string[];
  /** By column, where any has one. */
  hints?: readonly (Hint | undefined)[];
  /** `records` have keys that come and go; `allRecords` name every key that will ever come. */
  form: 'records' | 'allRecords' | 'columns' | 'matrix';
  /** The cells; for sparse rows, one column of entries. */
  grid: Grid;
  starts?: Uint32Array;
  indices?: Uint32Array;
  label?: Grid;
  weight?: Grid;
  group?: Grid;
  baseMargin?: Grid;
  /** Triples: a row here, the caller's batch that it is from (-1: the only table), its row there. */
  origins: number[];
}

/** Gives a list or an object a text, by which it can be copied. It is still read as no value. */
export type Spell = (value: unknown) => string;

/** Writes cells into a column-major grid. Unwritten cells are absent. */
export class GridWriter {
  private values: Float64Array;
  private tags: Uint8Array;
  private texts: Map<string, number> | undefined;
  /** UTF-16 units of text so far. */
  textLength = 0;

  constructor(
    readonly capacity: number,
    public columns: number,
    readonly spell?: Spell,
  ) {
    this.values = new Float64Array(capacity * columns);
    this.tags = new Uint8Array(capacity * columns);
  }

  addColumn(): void {
    const needed = ++this.columns * this.capacity;
    if (needed <= this.tags.length) return;
    const { values, tags } = this;
    this.values = new Float64Array(2 * needed);
    this.tags = new Uint8Array(2 * needed);
    this.values.set(values);
    this.tags.set(tags);
  }

  set(row: number, column: number, value: unknown): void {
    const index = column * this.capacity + row;
    if (typeof value === 'number') this.put(index, Tag.number, value);
    else if (typeof value === 'string') this.putText(index, value);
    else if (value == null) this.put(index, Tag.number, NaN);
    else if (typeof value === 'boolean') this.put(index, Tag.boolean, +value);
    else if (typeof value === 'bigint') this.putBigInt(index, value);
    else if (isDate(value)) this.put(index, Tag.date, value.getTime());
    else this.put(index, Tag.other, this.spell ? this.idOf(this.spell(value)) + 1 : 0);
  }

  /** Writes `cells[start]` up to `cells[end]` down a column. */
  setColumn(row: number, column: number, cells: ArrayLike<unknown>, start: number, end: number) {
    if (isNumberArray(cells)) this.setNumbers(row, column, cells.subarray(start, end), Tag.number);
    else for (let cell = start; cell < end; cell++) this.set(row++, column, cells[cell]);
  }

  setNumbers(row: number, column: number, numbers: ArrayLike<number>, tag: number): void {
    const index = column * this.capacity + row;
    this.values.set(numbers, index);
    this.tags.fill(tag, index, index + numbers.length);
  }

  /** Marks `rows` cells down a column as lists, structs or the like, which are never looked into. */
  setOther(row: number, column: number, rows: number): void {
    const index = column * this.capacity + row;
    this.tags.fill(Tag.other, index, index + rows);
  }

  /** The first `rows` rows. The writer must not be used again. */
  finish(rows: number): Grid {
    const { columns } = this;
    const grid: Grid = {
      rows,
      columns,
      values: this.compact(this.values, rows),
      tags: this.compact(this.tags, rows),
    };
    if (this.texts) {
      const texts = [...this.texts.keys()];
      grid.text = `${texts.join('\n')}\n`;
      grid.textLengths = new Uint32Array(texts.map((text) => text.length));
    }
    return grid;
  }

  private compact<T extends Float64Array | Uint8Array>(cells: T, rows: number): T {
    const { columns, capacity } = this;
    if (cells.length === rows * columns) return cells;
    for (let column = 1; column < columns; column++) {
      cells.copyWithin(column * rows, column * capacity, column * capacity + rows);
    }
    return cells.slice(0, rows * columns) as T;
  }

  private put(index: number, tag: number, value: number): void {
    this.tags[index] = tag;
    this.values[index] = value;
  }

  private putText(index: number, text: string): void {
    this.put(index, Tag.text, this.idOf(text));
  }

  private idOf(text: string): number {
    this.texts ??= new Map();
    let id = this.texts.get(text);
    if (id === undefined) {
      this.texts.set(text, (id = this.texts.size));
      this.textLength += text.length;
    }
    return id;
  }

  /** Digits keep two huge ids apart, and still read as a number. */
  private putBigInt(index: number, value: bigint): void {
    const number = Number(value);
    if (Number.isSafeInteger(number)) this.put(index, Tag.number, number);
    else this.putText(index, String(value));
  }
}

/** Any typed array of numbers; they all have the methods of this one. */
export function isNumberArray(cells: ArrayLike<unknown>): cells is Float64Array {
  return ArrayBuffer.isView(cells) && typeof cells[0] === 'number';
}

/** Rows `start` up to `end` of row-major `cells`. Floats are only viewed unless `copy` is set. */
export function rowMajorGrid(
  cells: ArrayLike<unknown>,
  columns: number,
  [start, end]: readonly [number, number],
  copy: boolean,
): Grid {
  const rows = end - start;
  if (isNumberArray(cells)) {
    const view = cells.subarray(start * columns, end * columns);
    const Floats = (view as unknown) instanceof Float32Array ? Float32Array : Float64Array;
    return { rows, columns, values: copy || !(view instanceof Floats) ? new Floats(view) : view };
  }
  const writer = new GridWriter(rows, columns);
  for (let row = 0, cell = start * columns; row < rows; row++) {
    for (let column = 0; column < columns; column++) writer.set(row, column, cells[cell++]);
  }
  return writer.finish(rows);
}
