// The wasm instance of this thread, and the models that are loaded in it.

import init, { LoadedModel, isForeign } from '#wasm/predict';
import { fromOwnWasm } from '../../common/errors.js';
import { startBuild } from '../../common/assets.js';
import type { WasmInput } from '../../common/assets.js';
import { evict, parsed, type Slot } from './cache.js';
import type { Description } from './description.js';

const PREDICT_BUILD = {
  name: 'predict',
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

/** Enough of a file to tell its format. */
const OPENING_BYTES = 1024;

/** Whether the file is LightGBM's or CatBoost's. */
export function needsImport(file: Uint8Array): boolean {
  return guarded(() => isForeign(file.subarray(0, OPENING_BYTES)));
}

let collector: FinalizationRegistry<Slot> | undefined;

/** A model in wasm, parsed again whenever the cache has pushed it out. */
export class NativeModel {
  readonly #slot: Slot;

  /** `options` is Rust's `LoadOptions`. */
  static parse(file: Uint8Array, options: object): NativeModel {
    const loaded = guarded(() => new LoadedModel(file, options));
    const model = new NativeModel(guarded(() => loaded.save(false) as Uint8Array<ArrayBuffer>));
    parsed(model.#slot, () => loaded);
    return model;
  }

  /** `bytes` is the model as this package saves it in UBJSON. */
  constructor(readonly bytes: Uint8Array<ArrayBuffer>) {
    this.#slot = { size: bytes.length };
    // Some edge runtimes have no finalizers; there, the cache's budgets alone free models.
    if (typeof FinalizationRegistry === 'function') {
      collector ??= new FinalizationRegistry(evict);
      collector.register(this, this.#slot);
    }
  }

  describe(): Description {
    return this.use((loaded) => loaded.describe() as Description);
  }

  /** `work` must not run the user's code, which could use other models and push this one out. */
  use<T>(work: (loaded: LoadedModel) => T): T {
    return guarded(() => work(parsed(this.#slot, () => new LoadedModel(this.bytes, {}))));
  }
}

function guarded<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    throw fromOwnWasm(thrown);
  }
}
