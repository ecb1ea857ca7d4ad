import { isDate } from '../common/kinds.js';
import { isRecord } from '../common/options.js';
import type { Split } from './split.js';

/** Options that hold rows, or objects whose identity matters. */
const SHARED = new Set(['label', 'weight', 'group', 'signal', 'stopSignal', 'model', 'reference']);
/** Methods that must still see the caller's own object as `this`. */
const METHODS = ['run', 'evaluate'];
/** Deeper than any valid option, so that a cycle ends and is refused where it is used. */
const MOST_LEVELS = 5;

/**
 * A copy of a call's options as they are now, since the caller may change them while it runs.
 * Rows are not copied. It accepts anything, and what was invalid stays so.
 */
export function snapshot<T>(options: T): T {
  if (!isRecord(options)) return options;
  return mapValues(options, (value, name) => (isShared(name, value) ? value : copy(value))) as T;
}

/** A table may have columns of these names, but not with such values. */
export function isHoldOut(validation: unknown): validation is Split & { fraction: number } {
  if (!isRecord(validation)) return false;
  const { fraction, split, groupBy, by } = validation;
  return typeof fraction === 'number' || [split, groupBy, by].some((it) => typeof it === 'string');
}

function isShared(name: string, value: unknown): boolean {
  if (name === 'validation') return !isHoldOut(value);
  if (name === 'baseMargin') return !(Array.isArray(value) && typeof value[0] === 'string');
  return SHARED.has(name);
}

function copy(value: unknown, levels = MOST_LEVELS): unknown {
  if (levels === 0) return value;
  if (Array.isArray(value)) return value.map((item) => copy(item, levels - 1));
  if (ArrayBuffer.isView(value)) return structuredClone(value);
  if (!isRecord(value) || Symbol.toStringTag in value || isDate(value)) return value;
  const result = mapValues(value, (item) => copy(item, levels - 1));
  for (const name of METHODS) {
    const method = value[name];
    if (typeof method === 'function') result[name] = method.bind(value);
  }
  return result;
}

function mapValues(record: object, map: (value: unknown, name: string) => unknown) {
  const entries = Object.entries(record).map(([name, value]) => [name, map(value, name)] as const);
  const prototype = Object.getPrototypeOf(record) as object | null;
  return Object.setPrototypeOf(Object.fromEntries(entries), prototype) as Record<string, unknown>;
}
