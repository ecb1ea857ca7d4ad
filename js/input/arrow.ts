// Arrow columns, read through what apache-arrow and flechette have in common. Numbers come straight
// from the buffers, since what `get` returns for them depends on the library and its options.

import { Tag } from './batch.js';
import type { GridWriter } from './batch.js';
import type { DeclaredColumn } from './hints.js';
import type { ArrowTable } from './tables.js';
import { DAY_MS, intervalToMs, ticksToMs, TimeUnit } from './times.js';

/** Type ids of the Arrow format. */
export const Type = {
  int: 2,
  float: 3,
  decimal: 7,
  date: 8,
  time: 9,
  timestamp: 10,
  interval: 11,
  duration: 18,
} as const;
const HALF_PRECISION = 0;
const DATE_IN_DAYS = 0;
const IntervalUnit = { months: 0, daysAndMilliseconds: 1 } as const;
/** Binary, list, struct and map, each in all its layouts. */
const NESTED_OR_BINARY = [4, 12, 13, 15, 16, 17, 19, 21, 23, 25, 26];

export interface ArrowType {
  typeId: number;
  precision?: number;
  unit?: number;
  scale?: number;
  bitWidth?: number;
  /** The type of a dictionary's entries. */
  dictionary?: ArrowType;
}

interface Chunk {
  length: number;
  nullCount: number;
  values: ArrayBufferView & ArrayLike<number | bigint>;
  dictionary?: ArrowColumn;
  /** apache-arrow only: the row at which a slice begins, and the elements of `values` in a row. */
  offset?: number;
  stride?: number;
  getValid?(index: number): boolean;
  isValid?(index: number): boolean;
}

export interface ArrowColumn {
  type: ArrowType;
  data: readonly Chunk[];
  get(index: number): unknown;
}

type Numeric = number | bigint;

/** The entries of each dictionary of numbers, dates or times that was read. */
const dictionaries = new WeakMap<ArrowColumn, Numeric[]>();

export function isArrowTable(value: object): value is ArrowTable {
  return typeof (value as ArrowTable).getChildAt === 'function' && 'schema' in value;
}

export function isNestedOrBinary({ typeId }: ArrowType): boolean {
  return NESTED_OR_BINARY.includes(typeId);
}

export function declareArrowColumn(name: string, type: ArrowType): DeclaredColumn {
  const values = type.dictionary ?? type;
  const isQuantity = values.typeId === Type.decimal || tagOf(values) !== Tag.number;
  return { name, isDictionary: values !== type, isQuantity };
}

/** Writes the cells `start` up to `end` down a column of `writer`, from its row `row`. */
export function writeArrowColumn(
  writer: GridWriter,
  [row, column]: readonly [number, number],
  source: ArrowColumn,
  [start, end]: readonly [number, number],
): void {
  const type = source.type.dictionary ?? source.type;
  if (isNestedOrBinary(type) && !writer.spell) return writer.setOther(row, column, end - start);
  if (!isFixedWidth(type)) {
    for (let cell = start; cell < end; cell++) writer.set(row++, column, source.get(cell));
    return;
  }
  const tag = tagOf(type);
  let first = 0;
  for (const chunk of source.data) {
    const [from, to] = [Math.max(start - first, 0), Math.min(end - first, chunk.length)];
    first += chunk.length;
    if (from >= to) continue;
    const cells = readChunk(chunk, type, from, to);
    if (tag === Tag.number) writer.setColumn(row, column, cells, 0, cells.length);
    else writer.setNumbers(row, column, cells as number[], tag);
    row += cells.length;
  }
}

function tagOf({ typeId }: ArrowType): number {
  if (typeId === Type.date || typeId === Type.timestamp) return Tag.date;
  const isTime = typeId === Type.time || typeId === Type.duration || typeId === Type.interval;
  return isTime ? Tag.time : Tag.number;
}

function isFixedWidth(type: ArrowType): boolean {
  if (type.typeId === Type.float) return type.precision !== HALF_PRECISION;
  return type.typeId === Type.int || type.typeId === Type.decimal || tagOf(type) !== Tag.number;
}

function readChunk(chunk: Chunk, type: ArrowType, from: number, to: number): Numeric[] {
  const read = cellReader(chunk, type);
  const hasNulls = chunk.nullCount !== 0;
  const cells = [];
  for (let index = from; index < to; index++) {
    const isNull = hasNulls && !(chunk.getValid?.(index) ?? chunk.isValid?.(index));
    cells.push(isNull ? NaN : read(index));
  }
  return cells;
}

function cellReader(chunk: Chunk, type: ArrowType): (index: number) => Numeric {
  const { values, dictionary } = chunk;
  if (dictionary) {
    const entries = entriesOf(dictionary, type);
    return (index) => entries[Number(values[index])] ?? NaN;
  }
  const bytes = new DataView(values.buffer, values.byteOffset, values.byteLength);
  const { typeId, unit = TimeUnit.MILLIS } = type;
  if (typeId === Type.decimal) return (index) => readDecimal(bytes, index, type);
  if (typeId === Type.interval) return intervalReader(chunk, unit);
  if (tagOf(type) === Tag.number) return (index) => values[index] ?? NaN;
  if (tagOf(type) === Tag.time) return (index) => ticksToMs(values[index] ?? NaN, unit);
  if (typeId === Type.date && unit === DATE_IN_DAYS) {
    return (index) => bytes.getInt32(4 * index, true) * DAY_MS;
  }
  // A date that is not in days is in milliseconds, and that unit has the same id as a timestamp's.
  return (index) => wholeMilliseconds(bytes.getBigInt64(8 * index, true), unit);
}

function entriesOf(dictionary: ArrowColumn, type: ArrowType): Numeric[] {
  let entries = dictionaries.get(dictionary);
  if (!entries) {
    entries = dictionary.data.flatMap((chunk) => readChunk(chunk, type, 0, chunk.length));
    dictionaries.set(dictionary, entries);
  }
  return entries;
}

/** The millisecond that holds an instant, as the `Date` of a Parquet timestamp has it. */
function wholeMilliseconds(ticks: bigint, unit: number): number {
  if (unit <= TimeUnit.MILLIS) return ticksToMs(ticks, unit);
  const perMs = unit === TimeUnit.MICROS ? 1_000n : 1_000_000n;
  return Number((ticks < 0n ? ticks - perMs + 1n : ticks) / perMs);
}

function intervalReader(chunk: Chunk, unit: number): (index: number) => number {
  const { values, offset = 0, stride = 4 } = chunk;
  const whole = (index: number) => Number(values[index]);
  if (unit === IntervalUnit.months) return (index) => intervalToMs(whole(index), 0, 0);
  if (unit === IntervalUnit.daysAndMilliseconds) {
    return (index) => intervalToMs(0, whole(2 * index), whole(2 * index + 1));
  }
  // The apache-arrow inside DuckDB-wasm takes these four words for three, and so slices them wrongly.
  const bytes = new DataView(values.buffer, values.byteOffset + 4 * offset * (4 - stride));
  return (index) =>
    intervalToMs(
      bytes.getInt32(16 * index, true),
      bytes.getInt32(16 * index + 4, true),
      ticksToMs(bytes.getBigInt64(16 * index + 8, true), TimeUnit.NANOS),
    );
}

function readDecimal(bytes: DataView, index: number, type: ArrowType): Numeric {
  const { bitWidth = 128, scale = 0 } = type;
  const size = bitWidth / 8;
  let bits = 0n;
  for (let offset = size - 4; offset >= 0; offset -= 4) {
    bits = (bits << 32n) | BigInt(bytes.getUint32(index * size + offset, true));
  }
  const digits = BigInt.asIntN(bitWidth, bits);
  // Through text, so that the number is rounded once, as it would be in a CSV file.
  return scale === 0 ? digits : Number(`${digits}e${-scale}`);
}
