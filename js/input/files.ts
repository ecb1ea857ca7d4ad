import { messageOf, WasmboostError } from '../common/errors.js';
import { isNode, nodeModule } from '../common/node.js';

/** The body of a successful response. */
export function bodyOf(response: Response): ReadableStream<Uint8Array> {
  const name = response.url || 'The response';
  if (!response.ok) {
    throw new WasmboostError('FETCH_FAILED', `${name} answered with status ${response.status}.`);
  }
  if (response.bodyUsed) throw new WasmboostError('FETCH_FAILED', `${name} was read already.`);
  return response.body ?? new Blob().stream();
}

/** The file behind a `file:` URL in Node, whose `fetch` does not read those. */
export async function localFile(url: URL): Promise<Blob | undefined> {
  if (url.protocol !== 'file:' || !isNode()) return undefined;
  const fs = nodeModule('node:fs');
  // `openAsBlob` does not say why a file cannot be opened.
  await fs.promises.access(url);
  return (await fs.openAsBlob(url)) as Blob;
}

export function bytesOf(data: ArrayBuffer | ArrayBufferView): Uint8Array {
  if (!ArrayBuffer.isView(data)) return new Uint8Array(data);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

export function fetchFailed(input: unknown, cause: unknown): WasmboostError {
  if (cause instanceof WasmboostError) return cause;
  const name = input instanceof URL ? input.href : 'the file';
  return new WasmboostError('FETCH_FAILED', `Could not read ${name}: ${messageOf(cause)}`, {
    cause,
  });
}
