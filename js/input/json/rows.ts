// The rows of a JSON or JSON Lines file, whatever its shape.

import { WasmboostError } from '../../common/errors.js';
import { show } from '../../common/options.js';
import type { CsvInput } from '../bytes.js';
import { pacer } from '../stoppable.js';
import { invalidData } from '../tables.js';
import { isContainer, JsonParser } from './parser.js';
import type { Container, Json, JsonObject, Listener, Sink } from './parser.js';
import { findTables, headerOf, noSingleTable } from './shapes.js';
import type { JsonTable } from './shapes.js';
import { textOf } from './text.js';

/** How a file is to be read. */
export interface JsonLayout {
  /** Whether every value at the top is a row. A second value there says so too. */
  isLines: boolean;
  path?: string;
}

/** A millisecond or two of work. */
const STEP_CELLS = 1 << 13;

/** Reads a file once, and yields its rows a few at a time. */
export async function* readRows(
  input: CsvInput,
  layout: JsonLayout,
  signal?: AbortSignal,
): AsyncGenerator<JsonObject[]> {
  const finder = new RowFinder(layout);
  for await (const text of textOf(input, signal)) {
    finder.write(text, false);
    if (finder.rows.length > 0) yield finder.rows.splice(0);
  }
  finder.write('', true);
  const pause = pacer(signal);
  let cells = 0;
  for (const row of finder.heldRows()) {
    cells += finder.add(row).size;
    if (cells < STEP_CELLS) continue;
    cells = 0;
    yield finder.rows.splice(0);
    await pause();
  }
  if (finder.rows.length > 0) yield finder.rows;
}

/** Holds a document until a list in it is plainly the table, and from then on passes rows along. */
class RowFinder implements Listener {
  /** Rows that nobody has taken yet. */
  readonly rows: JsonObject[] = [];
  private readonly parser = new JsonParser(this);
  private readonly path: string | undefined;
  private isLines: boolean;
  /** The first value at the top, while it may be the only one. */
  private first: { value: Json; line: number } | undefined;
  private streamed: Container | undefined;
  private names: string[] | undefined;
  private count = 0;

  constructor({ isLines, path }: JsonLayout) {
    this.isLines = isLines;
    this.path = path;
  }

  write(text: string, isLast: boolean): void {
    try {
      this.parser.write(text, isLast);
    } catch (thrown) {
      // A line that is cut short shows only in the next one.
      const line = this.isLines || this.first ? this.parser.documentLine : undefined;
      if (!line || !(thrown instanceof WasmboostError) || thrown.line === line) throw thrown;
      const message = `The row that starts on line ${line} cannot be read. ${thrown.message}`;
      throw new WasmboostError(thrown.code, message, { line });
    }
  }

  readonly onDocument: Sink = (value, line) => {
    const { first } = this;
    if (!this.isLines && !first) return void (this.first = { value, line });
    if (this.streamed || this.path !== undefined) {
      throw atLine(line, 'more follows the end of the JSON. For a row on each line, use jsonl().');
    }
    [this.isLines, this.first] = [true, undefined];
    if (first) this.addLine(first.value, first.line);
    this.addLine(value, line);
  };

  onLong(container: Container, document: Container): Sink | undefined {
    if (this.isLines || this.first || this.streamed) return undefined;
    const [table, rival] = findTables(document, this.path);
    if (rival || table?.container !== container || !table.canStream) return undefined;
    this.streamed = container;
    for (const row of this.rowsOf(table)) this.add(row);
    return (row, line) => this.add(row, line);
  }

  /** The rows that only the end of the document shows to be such. */
  heldRows(): Iterable<Json> {
    if (!this.first) return [];
    const { value } = this.first;
    const [table, rival] = findTables(value, this.path);
    if (table && !rival && !this.streamed) return this.rowsOf(table);
    if (table && !rival && table.container === this.streamed) return [];
    const isOneRow = value instanceof Map && [...value.values()].some((it) => !isContainer(it));
    if (!table && isOneRow && this.path === undefined) return [value];
    throw noSingleTable(value, this.path);
  }

  add(value: Json, line?: number): JsonObject {
    this.count++;
    const row = Array.isArray(value) ? this.named(value, line) : (value ?? new Map<string, Json>());
    if (!(row instanceof Map)) throw this.badRow(line, `is ${show(row)}, not an object or array.`);
    this.rows.push(row);
    return row;
  }

  private addLine(value: Json, line: number): void {
    if (Array.isArray(value) && value.length > 0 && value.every((cell) => cell instanceof Map)) {
      throw atLine(line, 'this is a list of rows, not one row. Read one such list with json().');
    }
    const header = this.count === 0 && !this.names ? headerOf([value]) : undefined;
    if (header) this.setNames(header);
    else this.add(value, line);
  }

  private rowsOf(table: JsonTable): Iterable<Json> {
    if (table.names) this.setNames(table.names);
    return table.rows();
  }

  private setNames(names: string[]): void {
    const seen = new Set<string>();
    const twice = names.find((name) => seen.has(name) || !seen.add(name));
    if (twice !== undefined) throw invalidData(`The JSON has two columns named ${show(twice)}.`);
    this.names = names;
  }

  private named(cells: Json[], line: number | undefined): JsonObject {
    const { names } = this;
    if (names && cells.length > names.length) {
      throw this.badRow(line, `has ${cells.length} values for ${names.length} columns.`);
    }
    const row: JsonObject = new Map();
    cells.forEach((cell, column) => row.set(names?.[column] ?? `f${column}`, cell));
    return row;
  }

  private badRow(line: number | undefined, problem: string): WasmboostError {
    if (line) return atLine(line, `the row ${problem}`);
    return invalidData(`Row ${this.count - 1} of the JSON ${problem}`);
  }
}

function atLine(line: number, problem: string): WasmboostError {
  return new WasmboostError('INVALID_DATA', `Line ${line}: ${problem}`, { line });
}
