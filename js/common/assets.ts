import { WasmboostError, messageOf } from './errors.js';
import { isNode, nodeModule } from './node.js';

/** A file of the package, and the copy to use where a bundler has left the file behind. */
export interface Asset {
  /** A literal `new URL('./name', import.meta.url)`, which bundlers follow. It may throw. */
  url(): URL;
  /** A module whose default export is the file, gzipped, in base64. */
  inline(): Promise<{ default: string }>;
}

/** One of the WebAssembly builds. */
export interface WasmAsset extends Asset {
  name: string;
}

/** A `WebAssembly.Module`. Only the DOM library declares that type, and with no members. */
type CompiledWasm = object;

/** WebAssembly that the caller supplies: compiled, as bytes, or by its address. */
export type WasmInput = CompiledWasm | ArrayBuffer | ArrayBufferView | URL | string;

/** Enough of an address to recognise it. A `data:` URL holds the whole file. */
const LONGEST_ADDRESS = 500;

/** @internal Compiles `given`, or else the package's own file, or else its inline copy. */
export async function compileWasm(
  build: WasmAsset,
  given?: WasmInput,
): Promise<WebAssembly.Module> {
  const candidates: [string, () => WasmInput | Promise<WasmInput>][] =
    given === undefined
      ? [
          [addressOf(build), () => build.url()],
          ['its inline copy', () => readInline(build)],
        ]
      : [[isAddress(given) ? String(given) : 'what was passed', () => given]];
  const failures: string[] = [];
  const causes: unknown[] = [];
  for (const [place, input] of candidates) {
    try {
      const module = await compile(await input());
      checkLabel(module, build.name);
      return module;
    } catch (cause) {
      failures.push(`from ${place.slice(0, LONGEST_ADDRESS)}: ${messageOf(cause)}`);
      causes.push(cause);
    }
  }
  throw new WasmboostError(
    'LOAD_FAILED',
    `Could not load wasmboost-${build.name}.wasm ${failures.join('; nor ')}.`,
    { cause: causes.length > 1 ? new AggregateError(causes) : causes[0] },
  );
}

/** @internal Compiles a build that runs on this thread, and hands it to its glue's `init`. */
export async function startBuild(
  build: WasmAsset,
  init: (options: { module_or_path: WebAssembly.Module }) => Promise<unknown>,
  given?: WasmInput,
): Promise<void> {
  const module = await compileWasm(build, given);
  try {
    await init({ module_or_path: module });
  } catch (cause) {
    const message = `Could not start the WebAssembly: ${messageOf(cause)}.`;
    throw new WasmboostError('LOAD_FAILED', message, { cause });
  }
}

/** Where the package looks for one of its files, for an error message. */
export function addressOf(asset: Asset): string {
  try {
    return String(asset.url());
  } catch {
    return 'beside the bundle';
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
  const response = await fetch(url).catch((error: Error) => {
    // Node says only "fetch failed", and keeps the reason in the cause.
    throw error.cause ? new Error(messageOf(error.cause), { cause: error }) : error;
  });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response;
}

function isAddress(input: WasmInput): input is URL | string {
  return typeof input === 'string' || input instanceof URL;
}

async function compile(input: WasmInput): Promise<WebAssembly.Module> {
  if (input instanceof WebAssembly.Module) return input;
  if (!isAddress(input)) return compileBytes(input as BufferSource);
  if (isNode() && !/^(https?|data):/.test(String(input))) {
    const file = String(input).startsWith('file:') ? new URL(input) : input;
    return compileBytes(await nodeModule('node:fs/promises').readFile(file));
  }
  const response = await fetchOk(input);
  // Streaming lets the browser cache the compiled code, but it insists on this type.
  return response.headers.get('Content-Type') === 'application/wasm'
    ? WebAssembly.compileStreaming(response).catch(explainRefusal)
    : compileBytes(await response.arrayBuffer());
}

async function compileBytes(bytes: BufferSource): Promise<WebAssembly.Module> {
  const view = ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes);
  const head = new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice(0, 64);
  const text = new TextDecoder().decode(head);
  // The host of a single-page app answers any unknown address with its page.
  if (/^\s*</.test(text)) throw new Error('it is an HTML page, not WebAssembly');
  if (!text.startsWith('\0asm')) throw new Error('it is not WebAssembly');
  return WebAssembly.compile(bytes).catch(explainRefusal);
}

function explainRefusal(cause: unknown): never {
  throw new Error(
    `${messageOf(cause)} (the file must be whole, the browser must have SIMD, and a ` +
      `Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src)`,
    { cause },
  );
}

/** scripts/lib/bundle.mjs labels each build, since the glue fits only the file made with it. */
function checkLabel(module: WebAssembly.Module, wanted: string): void {
  const [label] = WebAssembly.Module.customSections(module, 'wasmboost');
  const [name, id] = new TextDecoder().decode(label).split(' ');
  if (id !== BUILD_ID) throw new Error('it does not belong to this release of wasmboost');
  if (name !== wanted) throw new Error(`it is the ${name} build`);
}
