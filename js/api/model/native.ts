// The wasm instance of this thread, and the models that are loaded in it.
//
// A model's bytes live in JavaScript, and its parsed form in wasm is only a cache. The garbage
// collector frees that in the end, but it cannot see wasm memory fill up, so there is a budget too.

import init, { LoadedModel } from '#wasm/predict';
import { fromOwnWasm } from '../../common/errors.js';
import { startBuild } from '../../common/assets.js';
import type { WasmInput } from '../../common/assets.js';

/** The file bytes of the models that stay parsed. */
const BUDGET_BYTES = 64 * 2 ** 20;
/** This many stay whatever their size, so that models used in turn are not parsed on each call. */
const ALWAYS_KEPT = 8;

const PREDICT_BUILD = {
  name: 'predict',
  exports: 'loadedmodel_new',
  url: () => new URL('./wasmboost-predict.wasm', import.meta.url),
  inline: () => import('#inline/predict'),
};

let started: Promise<void> | undefined;
let defaultWasm: WasmInput | undefined;

/** For `configure`: where the predict build comes from when a load does not say. */
export function setDefaultWasm(wasm: WasmInput | undefined): void {
  defaultWasm = wasm;
}

/** Starts the instance that holds every model, once. After a failure, a later call may succeed. */
export async function startWasm(given = defaultWasm): Promise<void> {
  try {
    await (started ??= startBuild(PREDICT_BUILD, init, given));
  } catch (error) {
    started = undefined;
    throw error;
  }
}

interface Slot {
  size: number;
  loaded?: LoadedModel;
}

/** The slots that hold a parsed model, the least recently used first. */
const resident = new Set<Slot>();
let residentBytes = 0;
let newest: Slot | undefined;
let collector: FinalizationRegistry<Slot> | undefined;

function evict(slot: Slot): void {
  if (resident.delete(slot)) residentBytes -= slot.size;
  slot.loaded?.free();
  slot.loaded = undefined;
}

function touch(slot: Slot): void {
  if (!resident.delete(slot)) residentBytes += slot.size;
  resident.add((newest = slot));
  for (const oldest of resident) {
    if (residentBytes <= BUDGET_BYTES || resident.size <= ALWAYS_KEPT) break;
    evict(oldest);
  }
}

/** A model in wasm, parsed again whenever the budget has pushed it out. */
export class NativeModel {
  readonly #slot: Slot;

  /** `options` is Rust's `LoadOptions`. */
  static parse(file: Uint8Array, options: object): NativeModel {
    const loaded = guarded(() => new LoadedModel(file, options));
    const model = new NativeModel(loaded.save(false) as Uint8Array<ArrayBuffer>);
    model.#slot.loaded = loaded;
    touch(model.#slot);
    return model;
  }

  /** `bytes` is the model as this package saves it in UBJSON. */
  constructor(readonly bytes: Uint8Array<ArrayBuffer>) {
    this.#slot = { size: bytes.length };
    // Some edge runtimes have no finalizers; there, the budget alone frees models.
    if (typeof FinalizationRegistry === 'function') {
      (collector ??= new FinalizationRegistry(evict)).register(this, this.#slot);
    }
  }

  /** `work` must not run the user's code, which could use other models and push this one out. */
  use<T>(work: (loaded: LoadedModel) => T): T {
    const slot = this.#slot;
    return guarded(() => {
      const loaded = (slot.loaded ??= new LoadedModel(this.bytes, {}));
      if (slot !== newest) touch(slot);
      return work(loaded);
    });
  }
}

function guarded<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    throw fromOwnWasm(thrown);
  }
}
