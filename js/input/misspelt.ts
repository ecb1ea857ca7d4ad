// Row objects may leave any key out, so a name that none of them has is no error by itself.

import { WasmboostError } from '../common/errors.js';
import { show } from '../common/options.js';
import { didYouMean } from '../common/suggest.js';

/** Two spellings of one name share at least this many letters, and differ in at most that many. */
const LEAST_SHARED = 3;
const MOST_CHANGED = 2;

/** Names from the options, each with the option that gave it. */
export type NamedKeys = readonly (readonly [name: string, option: string])[];

/** Refuses a name that no row has as a key, if another key is nearly the same. */
export function refuseMisspelt(named: NamedKeys, keys: readonly string[]): void {
  if (named.length === 0) return;
  const present = new Set(keys);
  const names = new Set(named.map(([name]) => name));
  const others = keys.filter((key) => !names.has(key));
  for (const [name, option] of named.filter(([each]) => !present.has(each))) {
    const near = others.filter((key) => isNear(name, key));
    if (near.length === 0) continue;
    const message = `The rows have no column ${show(name)}, which is in ${option}.`;
    throw new WasmboostError('INVALID_DATA', message + didYouMean(name, near), { column: name });
  }
}

/** Whether two names differ only in case and punctuation, and in one short stretch of letters. */
function isNear(name: string, other: string): boolean {
  const [a, b] = [fold(name), fold(other)];
  if (a === b) return true;
  // `week1` and `week2` are two of a series.
  if (a.replace(/\D/g, '') !== b.replace(/\D/g, '')) return false;
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const shared = head + tail;
  return shared >= LEAST_SHARED && Math.max(a.length, b.length) - shared <= MOST_CHANGED;
}

function fold(name: string): string {
  return name.toLowerCase().replace(/[\s_.-]/g, '');
}
