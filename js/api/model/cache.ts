// Which models stay parsed in wasm. A model's bytes live in JavaScript, so any can be parsed again.
//
// The garbage collector frees a dropped model in the end, but it cannot see wasm memory fill up.
// So a model starts within a small budget, which is all that dropped ones can fill. One that is
// used after it was pushed out has shown that it is alive, and moves to a large budget.

import type { LoadedModel } from '#wasm/predict';

/** A model's place in the cache. */
export interface Slot {
  /** The bytes of its file. Parsed and ready to score, it takes about twice as many. */
  size: number;
  loaded?: LoadedModel;
  /** Where it is, or was last. */
  pool?: Pool;
}

interface Pool {
  budget: number;
  used: number;
  /** The oldest first. */
  slots: Set<Slot>;
}

const MIB = 2 ** 20;
const newcomers: Pool = { budget: 128 * MIB, used: 0, slots: new Set() };
const regulars: Pool = { budget: 768 * MIB, used: 0, slots: new Set() };

/** The slot's model, from `parse` if it is not there. */
export function parsed(slot: Slot, parse: () => LoadedModel): LoadedModel {
  if (slot.loaded) return slot.loaded;
  const pool = slot.pool ? regulars : newcomers;
  while (pool.slots.size > 0 && pool.used + slot.size > pool.budget) evict(nextToLeave(pool));
  slot.loaded = parse();
  slot.pool = pool;
  pool.slots.add(slot);
  pool.used += slot.size;
  return slot.loaded;
}

export function evict(slot: Slot): void {
  if (slot.pool?.slots.delete(slot)) slot.pool.used -= slot.size;
  slot.loaded?.free();
  slot.loaded = undefined;
}

/** Of models used in turn, the oldest is needed next. Chance keeps most of them, and no dead one. */
function nextToLeave(pool: Pool): Slot {
  const [oldest] = pool.slots;
  if (pool === newcomers) return oldest as Slot;
  return [...pool.slots][Math.floor(Math.random() * pool.slots.size)] as Slot;
}
