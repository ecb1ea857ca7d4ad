import { WasmboostError } from '../common/errors.js';
import { Engine } from './engine.js';
import { type Configuration, type WasmUrls, wasmUrlOf } from './settings.js';

let settings: Configuration = {};
let engine: Engine | undefined;

/** The running engine, or else a new one. */
export function currentEngine(): Engine {
  if (!engine || engine.ended) engine = new Engine(settings);
  return engine;
}

/** The address that `configure` gave for a build, if it gave one. */
export function configuredWasm(build: keyof WasmUrls): URL | string | undefined {
  return wasmUrlOf(settings, build);
}

/** The address that `configure` gave for the worker's script, if it gave one. */
export function configuredWorker(): URL | string | undefined {
  return settings.workerUrl;
}

/** Changes the settings that `options` name, and ends an engine that was started with others. */
export function reconfigure(options: Configuration): void {
  const changed = { ...settings, ...options };
  if (typeof changed.wasmUrl === 'object' && !(changed.wasmUrl instanceof URL)) {
    changed.wasmUrl = { ...changed.wasmUrl };
  }
  if (JSON.stringify(changed) === JSON.stringify(settings)) return;
  if (engine && !engine.ended && engine.users > 0) {
    throw new WasmboostError(
      'BUSY',
      'configure() cannot change an engine that has running calls or open data sets. ' +
        'Dispose of them, or call shutdown() first.',
    );
  }
  settings = changed;
  void endEngine();
}

export async function endEngine(): Promise<void> {
  await engine?.end(new WasmboostError('SHUT_DOWN', 'The engine was shut down during the call.'));
}
