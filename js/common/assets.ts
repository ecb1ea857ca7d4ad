import { WasmboostError, messageOf } from './errors.js';
import { isNode, nodeModule } from './node.js';

/** A file of the package, and the copy to use where a bundler has left the file behind. */
export interface Asset {
  /** A literal `new URL('./name', import.meta.url)`, which bundlers follow. It may throw. */
  url(): URL;
  /** A module whose default export is the file, gzipped, in base64. */
  inline(): Promise<{ default: string }>;
}

/** WebAssembly that the caller supplies: compiled, as bytes, or by its address. */
export type WasmInput = WebAssembly.Module | BufferSource | URL | string;

/** Compiles `given`, or else the package's own file, or else its inline copy. */
export async function compileWasm(asset: Asset, given?: WasmInput): Promise<WebAssembly.Module> {
  try {
    if (given !== undefined) return await compile(given);
    try {
      return await compile(asset.url());
    } catch {
      return await compile(await readInline(asset));
    }
  } catch (cause) {
    const from = typeof given === 'string' || given instanceof URL ? ` from ${String(given)}` : '';
    throw new WasmboostError(
      'LOAD_FAILED',
      `Could not load the WebAssembly${from}: ${messageOf(cause)}. It needs SIMD, and a ` +
        `Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src.`,
      { cause },
    );
  }
}

/**
 * Compiles a build that runs on this thread, and hands it to its glue's `init`. The name of an
 * export tells it from any other file.
 */
export async function startBuild(
  build: Asset & { name: string; exports: string },
  init: (options: { module_or_path: WebAssembly.Module }) => Promise<unknown>,
  given?: WasmInput,
): Promise<void> {
  const module = await compileWasm(build, given);
  try {
    if (!WebAssembly.Module.exports(module).some(({ name }) => name === build.exports)) {
      throw new Error(`it is not the wasmboost-${build.name}.wasm of this release`);
    }
    await init({ module_or_path: module });
  } catch (cause) {
    const message = `Could not start the WebAssembly: ${messageOf(cause)}.`;
    throw new WasmboostError('LOAD_FAILED', message, { cause });
  }
}

export async function readInline(asset: Asset): Promise<ArrayBuffer> {
  const text = atob((await asset.inline()).default);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Response(inflated).arrayBuffer();
}

/** Fetches a URL, and refuses an error page. */
export async function fetchOk(url: URL | string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response;
}

async function compile(input: WasmInput): Promise<WebAssembly.Module> {
  if (input instanceof WebAssembly.Module) return input;
  if (typeof input !== 'string' && !(input instanceof URL)) {
    return WebAssembly.compile(input as BufferSource);
  }
  if (isNode() && !/^(https?|data):/.test(String(input))) {
    const file = String(input).startsWith('file:') ? new URL(input) : input;
    return WebAssembly.compile(await nodeModule('node:fs/promises').readFile(file));
  }
  const response = await fetchOk(input);
  // Streaming lets the browser cache the compiled code, but it insists on this type.
  return response.headers.get('Content-Type') === 'application/wasm'
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}
