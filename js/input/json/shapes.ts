// Finds the table in a JSON document, and tells which way round it is written.

import { WasmboostError } from '../../common/errors.js';
import { show } from '../../common/options.js';
import { invalidData } from '../tables.js';
import { isContainer, LONG, sizeOf } from './parser.js';
import type { Container, Json, JsonObject } from './parser.js';

export interface JsonTable {
  /** The keys that lead to it. */
  path: string[];
  container: Container;
  /** How many rows it has, as far as `LONG`: a document is judged before all of it is read. */
  size: number;
  /** The names of the cells, for rows that are arrays. */
  names?: string[];
  /** Whether items that are still to come would be rows, whatever else follows. */
  canStream: boolean;
  rows(): Iterable<Json>;
}

/** A table under one of these keys comes before any beside it. */
const ROW_KEYS = ['data', 'rows', 'records'];
/** Where a wrapper names the cells of rows that are arrays. */
const NAME_KEYS = ['columns', 'fields', 'headers', 'header', 'schema', 'meta', 'feature_names'];
const MAX_WRAPPERS = 4;
/** How many keys are looked at to tell rows from columns. */
const SAMPLE_KEYS = 20;
/** What pandas writes for an index of numbers or dates. */
const INDEX_KEY = /^-?\d[\d.:TZ+ -]*$/;

/** The tables that a document could mean: one, unless it is in doubt or has none. */
export function findTables(document: Json, path: string | undefined): JsonTable[] {
  if (path !== undefined) return tableAt(document, path === '' ? [] : path.split('.'));
  const tables = tablesIn(document, [], undefined);
  const most = tables.reduce((size, table) => Math.max(size, table.size), 0);
  return tables.filter(({ size }) => size >= most / 2);
}

export function noSingleTable(document: Json, path: string | undefined): WasmboostError {
  const tables = tablesIn(document, [], undefined).slice(0, SAMPLE_KEYS);
  const choices = tables.map((table) => table.path.join('.'));
  const listed = choices.map((choice) => show(choice)).join(', ');
  if (path !== undefined) {
    const hint = listed && ` There is one at ${listed}.`;
    return new WasmboostError('INVALID_OPTION', `The JSON has no table at ${show(path)}.${hint}`);
  }
  if (!listed) {
    return invalidData(
      'The JSON has no table: neither a list of rows, nor columns of equal length.',
    );
  }
  const advice = { option: 'path', text: 'Choose one with the path option of json().', choices };
  const message = `The JSON has several tables: ${listed}. ${advice.text}`;
  return new WasmboostError('INVALID_DATA', message, { advice });
}

function tableAt(document: Json, path: string[]): JsonTable[] {
  let parent: Json | undefined;
  let value: Json | undefined = document;
  for (const key of path) {
    parent = value;
    value = value instanceof Map ? value.get(key) : Array.isArray(value) ? value[+key] : undefined;
  }
  return value === undefined ? [] : tablesIn(value, path, parent);
}

function tablesIn(value: Json, path: string[], parent: Json | undefined): JsonTable[] {
  if (!isContainer(value) || path.length > MAX_WRAPPERS) return [];
  const inside = (key: string | number, item: Json | undefined) =>
    isContainer(item) ? tablesIn(item, [...path, String(key)], value) : [];
  if (value instanceof Map) {
    const named = ROW_KEYS.flatMap((key) => inside(key, value.get(key)));
    if (named.length > 0) return named;
  }
  const table = Array.isArray(value)
    ? listOfRows(value, path, parent)
    : (objectOfArrays(value, path) ?? objectOfObjects(value, path));
  return table
    ? [table]
    : firstOf<[string | number, Json]>(value.entries(), LONG).flatMap((entry) => inside(...entry));
}

function listOfRows(list: Json[], path: string[], parent?: Json): JsonTable | undefined {
  const head = list.slice(0, LONG);
  const areArrays = head.some(Array.isArray);
  const areObjects = head.some((item) => item instanceof Map);
  const isNamed = path.length === 0 || ROW_KEYS.includes(path.at(-1) ?? '');
  if (areArrays === areObjects && (areArrays || list.length > 0 || !isNamed)) return undefined;
  const given = areArrays ? namesIn(parent) : undefined;
  const header = areArrays && !given ? headerOf(head) : undefined;
  const names = given ?? header;
  // Names may follow the rows, and a long list beside other long lists may be one of the columns.
  const mayChange =
    parent instanceof Map &&
    ((areArrays && !names) || (!isNamed && [...parent.values()].some(isLongColumn)));
  const rows = () => (header ? list.slice(1) : list);
  return { path, container: list, size: head.length, names, canStream: !mayChange, rows };
}

/** Reads `["a", "b"]`, `[{ "name": "a" }, …]` and `{ "fields": … }`. */
function namesIn(wrapper: Json | undefined): string[] | undefined {
  if (!(wrapper instanceof Map)) return undefined;
  for (const key of NAME_KEYS) {
    const value = wrapper.get(key);
    const names = Array.isArray(value) ? value.map(nameOf) : namesIn(value);
    if (names?.length && names.every((name) => name !== undefined)) return names;
  }
  return undefined;
}

function nameOf(column: Json | undefined): string | undefined {
  if (column instanceof Map) return nameOf(column.get('name') ?? column.get('id'));
  return Array.isArray(column) ? column.map(nameOf).join(' ') : column?.toString();
}

/** A first row of different words, none of which comes again below itself, names the columns. */
export function headerOf([first, ...rest]: Json[]): string[] | undefined {
  if (!Array.isArray(first) || !first.every((cell) => typeof cell === 'string')) return undefined;
  const recurs = (name: string, column: number) =>
    rest.some((row) => Array.isArray(row) && row[column] === name);
  const hasWords = first.some((cell) => /^\s*\p{L}/u.test(cell));
  const hasFractions = first.some((cell) => /^-?\d*[.,]\d+$/.test(cell));
  return hasWords && !hasFractions && !first.some(recurs) ? first : undefined;
}

/** `{ "a": [1, 2], "b": [3, 4] }`, perhaps with a few other keys. */
function objectOfArrays(object: JsonObject, path: string[]): JsonTable | undefined {
  const columns = [...object].filter((entry): entry is [string, Json[]] => Array.isArray(entry[1]));
  const length = columns[0]?.[1].length ?? 0;
  const plain = columns.filter(([, cells]) => !isContainer(cells[0])).length;
  if (2 * plain <= columns.length || 2 * columns.length <= object.size) return undefined;
  if (columns.some(([, cells]) => cells.length !== length)) return undefined;
  function* rows(): Generator<Json> {
    for (let row = 0; row < length; row++) {
      yield new Map(columns.map(([name, cells]) => [name, cells[row] ?? null]));
    }
  }
  return { path, container: object, size: Math.min(length, LONG), canStream: false, rows };
}

/** `{ "a": { "0": 1, "1": 2 } }`, as pandas writes by default, or `{ "0": { "a": 1 } }`. */
function objectOfObjects(object: JsonObject, path: string[]): JsonTable | undefined {
  const head = firstOf(object.values(), SAMPLE_KEYS);
  if (!head.every((item) => item instanceof Map)) return undefined;
  const [first] = head;
  if (!first) return undefined;
  const keys = firstOf(first.keys(), SAMPLE_KEYS);
  const shared = keys.filter((key) => head.some((other, at) => at > 0 && other.has(key)));
  const isAlike =
    head.length > 1 ? 2 * shared.length > keys.length : isIndex(first) || isIndex(object);
  const isFlat = head.some((item) =>
    keys.some((key) => item.has(key) && !isContainer(item.get(key))),
  );
  if (!isAlike || !isFlat) return undefined;
  const byRow = areRows(object, head, keys);
  const size = Math.min(sizeOf(byRow ? object : first), LONG);
  const rows = () => (byRow ? object.values() : transposed(object));
  return { path, container: object, size, canStream: byRow, rows };
}

/** A column holds one type of value; failing that an index is numbers; failing that it is longer. */
function areRows(object: JsonObject, head: JsonObject[], keys: string[]): boolean {
  const first = head[0] as JsonObject;
  const mixedWithin = head.filter((item) => isMixed(keys.map((key) => item.get(key)))).length;
  const mixedAcross = keys.filter((key) => isMixed(head.map((item) => item.get(key)))).length;
  if (mixedWithin === head.length && mixedAcross < keys.length) return true;
  if (mixedAcross === keys.length && mixedWithin < head.length) return false;
  if (isIndex(object) !== isIndex(first)) return isIndex(object);
  return Math.min(object.size, LONG) > first.size;
}

function* transposed(object: JsonObject): Generator<Json> {
  const columns = [...object].filter(
    (entry): entry is [string, JsonObject] => entry[1] instanceof Map,
  );
  const seen = new Set<string>();
  for (const [, cells] of columns) {
    for (const key of cells.keys()) {
      if (seen.has(key)) continue;
      seen.add(key);
      yield new Map(columns.map(([name, column]) => [name, column.get(key) ?? null]));
    }
  }
}

function isMixed(cells: (Json | undefined)[]): boolean {
  const present = cells.filter((cell) => cell != null && !Number.isNaN(cell));
  return new Set(present.map((cell) => typeof cell)).size > 1;
}

function isIndex(object: JsonObject): boolean {
  return firstOf(object.keys(), SAMPLE_KEYS).every((key) => INDEX_KEY.test(key));
}

function isLongColumn(value: Json): boolean {
  return Array.isArray(value) && value.length >= LONG && !isContainer(value[0]);
}

function firstOf<T>(items: Iterable<T>, count: number): T[] {
  const head: T[] = [];
  for (const item of items) if (head.push(item) === count) break;
  return head;
}
