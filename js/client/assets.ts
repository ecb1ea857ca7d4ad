import type { Asset, WasmAsset } from '../common/assets.js';

/** The files that the engine loads. They sit beside the bundle. */
export const assets = {
  worker: {
    url: () => new URL('./worker.js', import.meta.url),
    inline: () => import('#inline/worker'),
  },
  threads: {
    name: 'threads',
    url: () => new URL('./wasmboost-threads.wasm', import.meta.url),
    inline: () => import('#inline/threads'),
  },
  single: {
    name: 'single',
    url: () => new URL('./wasmboost-single.wasm', import.meta.url),
    inline: () => import('#inline/single'),
  },
} satisfies Record<string, Asset | WasmAsset>;
