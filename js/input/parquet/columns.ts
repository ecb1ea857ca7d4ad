// What the columns of a Parquet file hold. Parquet has no durations, categories or index, so
// Arrow and pandas keep those in entries of its footer.

import { tableFromIPC } from '@uwdata/flechette';
import { parquetSchema } from 'hyparquet';
import type { FileMetaData, SchemaElement, SchemaTree } from 'hyparquet';

import { isNestedOrBinary, Type } from '../arrow.js';
import type { ArrowType } from '../arrow.js';
import type { DeclaredColumn } from '../hints.js';
import { intervalToMs, ticksToMs, TimeUnit } from '../times.js';

export interface ParquetColumn extends DeclaredColumn {
  /** `bytes` have no declared meaning, and `other` is a list, a struct, or known to be binary. */
  kind: 'cells' | 'time' | 'bytes' | 'other';
  /** For a time: the milliseconds in a stored value. */
  toMs?: (value: never) => number;
}

const STRUCTURED = /^(JSON|BSON|GEOMETRY|GEOGRAPHY)$/;
const QUANTITY = /^(DATE|TIME|INTERVAL|DECIMAL|INT96)/;

export function footerEntry(metadata: FileMetaData, name: string): string | undefined {
  return metadata.key_value_metadata?.find(({ key }) => key === name)?.value;
}

export function columnsOf(metadata: FileMetaData): ParquetColumn[] {
  const types = arrowTypes(footerEntry(metadata, 'ARROW:schema'));
  const { children } = parquetSchema(metadata);
  return children.map((child) => columnOf(child, types.get(child.element.name)));
}

/** An element of the schema, declared so that hyparquet decodes it as `columnsOf` expects. */
export function forHyparquet(element: SchemaElement): SchemaElement {
  const { converted_type: converted, logical_type: logical } = element;
  // It refuses these two, and would hand over their bytes if they were not named.
  if (converted === 'INTERVAL' || converted === 'BSON') {
    return { ...element, converted_type: undefined, logical_type: undefined };
  }
  // It knows these two by their older annotation alone.
  if (logical?.type === 'DATE') return { ...element, converted_type: 'DATE' };
  if (logical?.type !== 'DECIMAL') return element;
  return { ...element, converted_type: 'DECIMAL', scale: logical.scale };
}

function columnOf({ element, children }: SchemaTree, stored: ArrowType | undefined): ParquetColumn {
  const arrow = stored?.dictionary ?? stored;
  const annotation = element.logical_type?.type ?? element.converted_type;
  const toMs = timeReader(element, arrow);
  const isNested = children.length > 0 || element.repetition_type === 'REPEATED';
  let kind: ParquetColumn['kind'] = 'cells';
  if (isNested || STRUCTURED.test(annotation ?? '')) kind = 'other';
  else if (toMs) kind = 'time';
  else if (element.type === 'FIXED_LEN_BYTE_ARRAY' && !annotation) kind = 'other';
  else if (element.type === 'BYTE_ARRAY' && (!annotation || annotation === 'ENUM')) {
    kind = arrow && isNestedOrBinary(arrow) ? 'other' : 'bytes';
  }
  const isDictionary = arrow !== stored || annotation === 'ENUM';
  const isQuantity = kind === 'time' || QUANTITY.test(annotation ?? element.type ?? '');
  return { name: element.name, kind, toMs, isDictionary, isQuantity };
}

function timeReader(element: SchemaElement, arrow: ArrowType | undefined): ParquetColumn['toMs'] {
  const { converted_type: converted, logical_type: logical } = element;
  if (converted === 'INTERVAL') return readInterval;
  const counting = (unit: number) => (ticks: number | bigint) => ticksToMs(ticks, unit);
  if (logical?.type === 'TIME') return counting(TimeUnit[logical.unit]);
  if (converted === 'TIME_MILLIS') return counting(TimeUnit.MILLIS);
  if (converted === 'TIME_MICROS') return counting(TimeUnit.MICROS);
  const isDuration = arrow?.typeId === Type.duration && element.type === 'INT64';
  return isDuration ? counting(arrow.unit ?? TimeUnit.MILLIS) : undefined;
}

function readInterval(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const word = (index: number) => view.getUint32(4 * index, true);
  return intervalToMs(word(0), word(1), word(2));
}

function arrowTypes(base64: string | undefined): Map<string, ArrowType> {
  try {
    if (base64) {
      const { schema } = tableFromIPC(Uint8Array.from(atob(base64), (char) => char.charCodeAt(0)));
      return new Map(schema.fields.map(({ name, type }) => [name, type as ArrowType]));
    }
  } catch {
    // It has a type that is newer than this code. Parquet's own types still say what is stored.
  }
  return new Map();
}
