import { isRecord, show } from '../common/options.js';
import { GridWriter } from './batch.js';
import type { Batch, Spell } from './batch.js';
import { invalidData, readingRows, ROW_VALUE_NAMES } from './tables.js';
import { rowName, wantedOrAll } from './views.js';
import type { ColumnFilter, RecordsView, View } from './views.js';

/** A few milliseconds of work, and about 1 MiB. */
const BATCH_CELLS = 1 << 17;
const BATCH_ROWS = 1 << 14;
const BATCH_TEXT_LENGTH = 1 << 20;
/** Rows written between two looks at the amount of text. */
const STEP_ROWS = 256;

/** The keys of row objects, in order of first appearance. It outlives a batch. */
export class Keys {
  private readonly columns = new Map<string, number>();
  private wanted: ColumnFilter;

  /** `closed` keys are all that will be read; open ones grow as rows bring more. */
  constructor(
    readonly names: string[],
    public closed: boolean,
  ) {}

  /** The column of a row's key, which is its `position`-th; -1 if it is not wanted. */
  columnOf(key: string, position: number): number {
    if (this.names[position] === key) return position;
    let column = this.columns.get(key);
    if (column === undefined) {
      column = (this.wanted?.has(key) ?? true) ? this.names.push(key) - 1 : -1;
      this.columns.set(key, column);
    }
    return column;
  }

  learn(record: unknown): void {
    const keys = isRecord(record) ? readingRows(() => Object.keys(record)) : [];
    keys.forEach((key, at) => this.columnOf(key, at));
  }

  /** Every key that was met, wanted or not. */
  get seen(): string[] {
    return [...this.columns.keys()];
  }

  /** Drops the other keys, if all the wanted ones were met. No row may have been written yet. */
  narrowTo(wanted: ColumnFilter): void {
    const { seen } = this;
    if (wantedOrAll(seen, wanted).length !== wanted?.size) return;
    this.wanted = wanted;
    this.names.length = 0;
    this.columns.clear();
    for (const key of seen) this.columnOf(key, -1);
  }
}

/** Gathers rows from tables of one shape, large or tiny, into one batch. */
export class BatchBuilder {
  private readonly writer: GridWriter;
  private readonly rowValues = new Map<(typeof ROW_VALUE_NAMES)[number], GridWriter>();
  private readonly origins: number[] = [];
  private rows = 0;

  /** `first` sets the shape. No more than `mostRows` rows will be added. */
  constructor(
    private readonly first: View,
    private readonly keys: Keys,
    mostRows: number,
    spell?: Spell,
  ) {
    const columns = first.form === 'records' ? keys.names.length : first.columns;
    const capacity = Math.min(mostRows, BATCH_ROWS, Math.ceil(BATCH_CELLS / columns));
    this.writer = new GridWriter(capacity, columns, spell);
    for (const name of ROW_VALUE_NAMES) {
      const width = widthOf(first, name);
      if (width > 0) this.rowValues.set(name, new GridWriter(capacity, width));
    }
  }

  get isFull(): boolean {
    const { capacity, textLength } = this.writer;
    return this.rows === capacity || textLength > BATCH_TEXT_LENGTH || this.hasOutgrown;
  }

  /** Whether the rows of `view` can follow those here. */
  accepts(view: View): boolean {
    const { first } = this;
    if (ROW_VALUE_NAMES.some((name) => widthOf(view, name) !== widthOf(first, name))) return false;
    if (view.form === 'records' || first.form === 'records') return view.form === first.form;
    if (view.form !== first.form || view.columns !== first.columns) return false;
    if (view.hints?.join() !== first.hints?.join()) return false;
    return view.names?.every((name, column) => name === first.names?.[column]) ?? !first.names;
  }

  /** Adds rows of `view` from `start` until either runs out, and returns the row it stopped at. */
  add(view: View, start: number): number {
    this.origins.push(this.rows, view.batch, start);
    while (start < view.rows && !this.isFull) start = readingRows(() => this.addStep(view, start));
    return start;
  }

  finish(): Batch {
    const { first, keys, rows, origins } = this;
    const grid = this.writer.finish(rows);
    const batch: Batch = { rows, columns: grid.columns, form: first.form, grid, origins };
    if (first.form !== 'records') [batch.names, batch.hints] = [first.names, first.hints];
    else if (keys.closed) [batch.form, batch.names] = ['allRecords', keys.names];
    else batch.names = keys.names.slice(0, grid.columns);
    for (const [name, writer] of this.rowValues) batch[name] = writer.finish(rows);
    return batch;
  }

  /** New keys have made the batch much wider than it was sized for. */
  private get hasOutgrown(): boolean {
    return this.rows > 0 && this.writer.columns * this.writer.capacity > 4 * BATCH_CELLS;
  }

  private addStep(view: View, start: number): number {
    let end = Math.min(view.rows, start + STEP_ROWS, start + this.writer.capacity - this.rows);
    if (view.form === 'records') end = this.addRecords(view, start, end);
    else view.write?.(this.writer, this.rows, start, end);
    this.addRowValues(view, start, end);
    this.rows += end - start;
    return end;
  }

  private addRecords({ records, batch }: RecordsView, start: number, end: number): number {
    for (let index = start, row = this.rows; index < end; index++, row++) {
      const record = records[index];
      if (!isRecord(record)) {
        throw invalidData(`${rowName(batch, index)} must be a row object, not ${show(record)}.`);
      }
      if (this.keys.closed) this.addKnownKeys(record, row);
      else if (this.addOwnKeys(record, row)) return index + 1;
    }
    return end;
  }

  private addKnownKeys(record: Record<string, unknown>, row: number): void {
    const { names } = this.keys;
    for (let column = 0; column < names.length; column++) {
      const name = names[column] as string;
      const value = record[name];
      const mayBeInherited = typeof value === 'function' || name === '__proto__';
      if ((value !== undefined && !mayBeInherited) || Object.hasOwn(record, name)) {
        this.writer.set(row, column, value);
      }
    }
  }

  /** Returns whether the row brought a new key. */
  private addOwnKeys(record: Record<string, unknown>, row: number): boolean {
    const { writer } = this;
    const before = writer.columns;
    let position = 0;
    for (const key of Object.keys(record)) {
      const column = this.keys.columnOf(key, position++);
      if (column < 0) continue;
      while (column >= writer.columns) writer.addColumn();
      writer.set(row, column, record[key]);
    }
    return writer.columns > before;
  }

  private addRowValues(view: View, start: number, end: number): void {
    for (const [name, writer] of this.rowValues) {
      const values = view.rowValues[name] ?? [];
      for (let row = this.rows, cell = start * writer.columns; cell < end * writer.columns; row++) {
        for (let column = 0; column < writer.columns; column++) {
          writer.set(row, column, values[cell++]);
        }
      }
    }
  }
}

function widthOf(view: View, name: (typeof ROW_VALUE_NAMES)[number]): number {
  return (view.rowValues[name]?.length ?? 0) / view.rows;
}
