import { configuredWasm, currentEngine, endEngine, reconfigure } from '../client/lifecycle.js';
import { type Configuration, configurationRules } from '../client/settings.js';
import { checkOptions } from '../common/options.js';
import { setDefaultWasm } from './model/index.js';

/** What `engineInfo` reports. */
export interface EngineInfo {
  /** How many threads train. */
  threads: number;
  /** The WebAssembly build in use. */
  build: 'threads' | 'single';
  /** Why the single build is in use, if it is. */
  reason?: string;
  /** The size of the engine's WebAssembly memory, which only `shutdown` shrinks. */
  memoryBytes: number;
  /**
   * Milliseconds that finished calls have spent in each stage since the engine started. `parallel`
   * is the part of all of them that threads could share. The keys may change between releases.
   */
  timings: Record<string, number>;
}

/**
 * Changes how the engine starts; options that are left out keep their values. An idle engine is
 * replaced. While a call is running or a `Dataset` is open, a change fails with `BUSY`.
 */
export function configure(options: Configuration): void {
  checkOptions(options, configurationRules);
  reconfigure(options);
  setDefaultWasm(configuredWasm('predict'));
}

/** Describes the engine, starting it if need be. Call it early to have the engine ready. */
export async function engineInfo(): Promise<EngineInfo> {
  const asked = currentEngine();
  const usage = await asked.request('usage', []);
  return { ...(await asked.started).info, ...usage };
}

/**
 * Ends the workers and frees their memory. Running calls reject with `SHUT_DOWN` and open data
 * sets are disposed; models and whatever has a name stay. The next call starts afresh.
 */
export async function shutdown(): Promise<void> {
  await endEngine();
}
