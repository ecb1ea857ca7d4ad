import { aString, anInteger, either, oneOf, rule, shape } from '../common/options.js';
import type { Rules } from '../common/options.js';

/** How the engine starts. Set an option to `undefined` to get its default back. */
export interface Configuration {
  /** How many threads to train on. By default one for each core, up to 16. */
  threads?: number;
  /** `'single'` uses the build without shared memory even where threads would work. */
  build?: 'auto' | 'single';
  /** Where you serve `wasmboost/worker.js`, if it cannot be found beside the package's code. */
  workerUrl?: string | URL;
  /** Where you serve the `.wasm` files: their folder, or an address for each. */
  wasmUrl?: string | URL | WasmUrls;
  /**
   * Node only: the folder for pages and checkpoints. By default, what has a name goes to
   * `.wasmboost` in the working directory, and the rest to the system's temporary folder.
   */
  directory?: string;
}

/** The address of each WebAssembly build. */
export interface WasmUrls {
  /** Training with threads. */
  threads?: string | URL;
  /** Training without them. */
  single?: string | URL;
  /** The methods of a `Model`. */
  predict?: string | URL;
}

const aUrl = rule(
  'a URL or a string',
  (value) => typeof value === 'string' || value instanceof URL,
);

export const configurationRules: Rules<Configuration> = {
  threads: anInteger(1, 256),
  build: oneOf('auto', 'single'),
  workerUrl: aUrl,
  wasmUrl: either(aUrl, shape({ threads: aUrl, single: aUrl, predict: aUrl })),
  directory: aString,
};

export function wasmUrlOf({ wasmUrl }: Configuration, build: keyof WasmUrls) {
  if (typeof wasmUrl !== 'string' && !(wasmUrl instanceof URL)) return wasmUrl?.[build];
  return `${String(wasmUrl).replace(/\/$/, '')}/wasmboost-${build}.wasm`;
}
