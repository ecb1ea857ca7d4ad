import { messageOf, WasmboostError } from '../../common/errors.js';
import { invalidOption, show } from '../../common/options.js';
import { fetchOk } from '../../common/assets.js';
import { isArrayBuffer } from '../../common/kinds.js';
import { isNode, nodeModule } from '../../common/node.js';
import type { ModelInput } from './types.js';

/** Loading or saving takes up to six times the file, and wasm has 4 GiB at most. */
const MAX_FILE_BYTES = 512 * 2 ** 20;

/** The one limit on what is loaded and on what is saved, so that every saved file loads. */
export function checkFileSize<T extends Uint8Array>(file: T): T {
  if (file.length <= MAX_FILE_BYTES) return file;
  const message = `The model file has ${file.length} bytes, and may have at most 512 MiB.`;
  throw new WasmboostError('LIMIT_EXCEEDED', message);
}

/** The bytes of a model file. Those that the caller holds are copied before the first `await`. */
export async function readModelFile(input: ModelInput): Promise<Uint8Array> {
  return checkFileSize(inMemory(input) ?? new Uint8Array(await download(input)));
}

function inMemory(input: ModelInput): Uint8Array | undefined {
  if (typeof input === 'string') {
    if (/^\s*([{[<]|tree\r?\n)/.test(input)) return new TextEncoder().encode(input);
    const message = `${show(input)} is not a model's text. To load a file, pass a URL object.`;
    throw new WasmboostError('INVALID_MODEL', message);
  }
  if (ArrayBuffer.isView(input)) {
    return new Uint8Array(input.buffer, input.byteOffset, input.byteLength).slice();
  }
  return isArrayBuffer(input) ? new Uint8Array(input).slice() : undefined;
}

async function download(input: ModelInput): Promise<ArrayLike<number> | ArrayBuffer> {
  const body = input as Partial<Response> | null | undefined;
  if (!(input instanceof URL) && typeof body?.arrayBuffer !== 'function') {
    throw invalidOption('The model', 'bytes, JSON text, a Blob, a URL or a Response', input);
  }
  try {
    if (input instanceof URL) {
      if (input.protocol !== 'file:' || !isNode())
        return await (await fetchOk(input)).arrayBuffer();
      return await nodeModule('node:fs/promises').readFile(input);
    }
    if (body?.ok === false) throw new Error(`the server answered ${body.status}`);
    return await (input as Blob).arrayBuffer();
  } catch (cause) {
    const address = input instanceof URL ? input.href : body?.url;
    const message = `Could not read the model${address ? ` from ${address}` : ''}: ${messageOf(cause)}.`;
    throw new WasmboostError('FETCH_FAILED', message, { cause });
  }
}
