// Small tables with something to learn.
import { join } from 'node:path';

export const fixture = (name) => join(import.meta.dirname, 'fixtures', name);

export const range = (length, make) => Array.from({ length }, (_, at) => make(at));

/** A number from 0 to 1 that looks unrelated to those of other rows and keys. */
export function draw(row, key) {
  let bits = Math.imul(row + 1, 0x9e3779b1) ^ Math.imul(key + 1, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d);
  bits = Math.imul(bits ^ (bits >>> 12), 0x297a2d39);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
}

export const SHOP = range(200, (at) => {
  const price = ((at * 37) % 101) + 0.5;
  const isMember = at % 3 === 0;
  return {
    order_id: `A-${at}`,
    price: at % 10 === 0 ? null : price,
    store: 1 + (at % 4),
    member: isMember,
    day: new Date(Date.UTC(2024, 0, 1 + (at % 53))).toISOString().slice(0, 10),
    returned: at === 7 ? null : price + 30 * isMember + 40 * draw(at, 0) > 90 ? 'yes' : 'no',
  };
});

/** About one in twelve is a fraud, which sorts before "ok". */
export const PAYMENTS = range(400, (at) => {
  const [amount, hour] = [Math.round(1000 * draw(at, 1)), at % 24];
  const risk = amount > 800 ? 0.36 : 0.015;
  return { amount, hour, verdict: draw(at, 2) < risk ? 'fraud' : 'ok' };
});
