import { WasmboostError } from '../../common/errors.js';
import { aString, checkOptions, show } from '../../common/options.js';
import { canReread } from '../bytes.js';
import type { CsvInput } from '../bytes.js';
import type { FileSource } from '../source.js';
import { stoppable } from '../stoppable.js';
import { invalidData } from '../tables.js';
import type { Columns, Table } from '../tables.js';
import { wantedOrAll } from '../views.js';
import type { ColumnFilter } from '../views.js';
import type { Json, JsonObject } from './parser.js';
import type { JsonLayout } from './rows.js';

/** Settings for a document that does not make them plain by itself. */
export interface JsonOptions {
  /** The keys that lead to the table, joined by dots, as in `'result.orders'`. */
  path?: string;
}

/** A table of columns holds no more, however many keys the file has. */
const TABLE_CELLS = 1 << 17;

/**
 * A JSON file, plain or gzipped, as a source: a list of rows, perhaps wrapped in an object, an
 * object of columns, or any shape that pandas writes.
 *
 * @example
 * const model = await train(json(file), { label: 'churned' });
 */
export function json(input: CsvInput, options: JsonOptions = {}): FileSource {
  checkOptions(options, { path: aString });
  return jsonSource(input, 'json', { isLines: false, path: options.path });
}

/**
 * A JSON Lines file, plain or gzipped, as a source: one row on each line.
 *
 * @example
 * const model = await train(jsonl(file), { label: 'churned' });
 */
export function jsonl(input: CsvInput): FileSource {
  return jsonSource(input, 'jsonl', { isLines: true });
}

function jsonSource(input: CsvInput, caller: string, layout: JsonLayout): FileSource {
  const canReplay =
    typeof input === 'string' ? checkText(input, caller) : canReread(input, `${caller}()`);
  let opened = false;
  let surveyed: { names: string[]; rows: number } | undefined;

  async function* read(signal?: AbortSignal): AsyncGenerator<JsonObject[]> {
    if (opened && !canReplay) {
      throw invalidData(
        `This response or stream was read already. To read it twice, give ${caller}() a Blob or URL.`,
      );
    }
    opened = true;
    yield* (await import('./rows.js')).readRows(input, layout, signal);
  }

  /** Only the whole file says which keys there are. */
  async function survey(signal?: AbortSignal) {
    if (surveyed) return surveyed;
    const names = new Set<string>();
    let count = 0;
    for await (const rows of read(signal)) {
      for (const row of rows) learnKeys(names, row);
      count += rows.length;
    }
    return (surveyed = { names: [...names], rows: count });
  }

  async function* tables(wanted: ColumnFilter, signal: AbortSignal): AsyncGenerator<Table, void> {
    if (canReplay) {
      const names = wantedOrAll((await survey(signal)).names, wanted);
      for await (const rows of read(signal)) yield* columnsOf(rows, names);
    } else {
      const names = new Set<string>();
      for await (const rows of read(signal)) yield rows.map((row) => recordOf(row, names));
    }
  }

  /** Starts at once, so its tables gain columns as keys appear. */
  async function* preview(signal: AbortSignal): AsyncGenerator<Columns, void> {
    const names = new Set<string>();
    for await (const rows of read(signal)) {
      for (const row of rows) learnKeys(names, row);
      yield* columnsOf(rows, [...names]);
    }
  }

  return {
    format: 'wasmboost.file',
    canReplay,
    tables: (wanted) => stoppable((signal) => tables(wanted, signal)),
    async rawBytes(wanted, signal) {
      if (!canReplay) return undefined;
      const { names, rows } = await survey(signal);
      return rows * wantedOrAll(names, wanted).length * Float32Array.BYTES_PER_ELEMENT;
    },
    [Symbol.asyncIterator]: () => stoppable(preview),
  };
}

function checkText(text: string, caller: string): true {
  if (/^\s*([[{]|$)|\n/.test(text)) return true;
  throw new WasmboostError(
    'INVALID_OPTION',
    `${caller}() takes a string as the file's text, and ${show(text)} is not JSON. ` +
      `For an address or path, pass a URL: ${caller}(new URL(path, import.meta.url)).`,
  );
}

/** Returns whether the row brought a new key. */
function learnKeys(names: Set<string>, row: JsonObject): boolean {
  const { size } = names;
  for (const key of row.keys()) names.add(key);
  return names.size > size;
}

function* columnsOf(rows: JsonObject[], names: string[]): Generator<Columns> {
  const step = Math.ceil(TABLE_CELLS / (names.length || 1));
  for (let start = 0; start < rows.length; start += step) {
    const part = rows.slice(start, start + step);
    const entries = names.map((name) => [name, part.map((row) => plain(row.get(name) ?? null))]);
    yield inOrder(Object.fromEntries(entries) as Columns, names);
  }
}

/** Columns take their order from the rows that first have them. */
function recordOf(row: JsonObject, names: Set<string>): object {
  const record = plain(row) as object;
  return learnKeys(names, row) ? inOrder(record, [...row.keys()]) : record;
}

function plain(value: Json): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (!(value instanceof Map)) return value;
  return Object.fromEntries(Array.from(value, ([key, item]) => [key, plain(item)]));
}

/** A plain object lists keys such as "2021" first, wherever they were put. */
function inOrder<T extends object>(object: T, keys: string[]): T {
  const isInOrder = Object.keys(object).every((key, at) => key === keys[at]);
  return isInOrder ? object : new Proxy(object, { ownKeys: () => keys });
}
