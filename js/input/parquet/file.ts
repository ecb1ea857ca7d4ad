// Everything that `parquet()` accepts, as bytes that can be read in any order.

import { WasmboostError } from '../../common/errors.js';
import { isArrayBuffer } from '../../common/kinds.js';
import { invalidOption } from '../../common/options.js';
import { bodyOf, bytesOf, fetchFailed, localFile } from '../files.js';

/** What {@link parquet} reads: bytes, a file, an address or a response. */
export type ParquetInput = ArrayBuffer | ArrayBufferView | Blob | URL | Response;

interface Slices {
  size: number;
  /** A new buffer with the bytes `start` up to `end`. */
  slice(start: number, end: number, signal: AbortSignal): Promise<ArrayBuffer>;
}

/** The first request asks for this much, so a small file needs no other. */
const FIRST_RANGE_BYTES = 1 << 18;
const PARTIAL_CONTENT = 206;

/** An input, opened when it is first read. What had to be downloaded whole is kept. */
export class ParquetFile {
  #slices: Promise<Slices> | undefined;

  constructor(private readonly input: ParquetInput) {
    const isInput = [Blob, URL, Response].some((kind) => input instanceof kind);
    if (!isInput && !isArrayBuffer(input) && !ArrayBuffer.isView(input)) {
      throw invalidOption('The input of parquet()', 'bytes, a Blob, a URL or a Response', input);
    }
  }

  size(signal: AbortSignal): Promise<number> {
    return this.#use(signal, ({ size }) => size);
  }

  slice(start: number, end: number, signal: AbortSignal): Promise<ArrayBuffer> {
    return this.#use(signal, (slices) => slices.slice(start, end, signal));
  }

  async #use<T>(signal: AbortSignal, read: (slices: Slices) => T): Promise<Awaited<T>> {
    try {
      return await read(await this.#open(signal));
    } catch (thrown) {
      // The next call may find the server back, or a new file at the address.
      if (this.input instanceof URL && !signal.aborted) this.#slices = undefined;
      throw fetchFailed(this.input, thrown);
    }
  }

  /** If the call that began a download gives it up, one that was waiting for it begins another. */
  #open(signal: AbortSignal): Promise<Slices> {
    if (this.#slices) return this.#slices.catch(() => this.#open(signal));
    return (this.#slices = slicesOf(this.input, signal).catch((thrown: unknown) => {
      this.#slices = undefined;
      throw thrown;
    }));
  }
}

async function slicesOf(input: ParquetInput, signal: AbortSignal): Promise<Slices> {
  signal.throwIfAborted();
  if (input instanceof URL) {
    const file = await localFile(input);
    return file ? slicesOf(file, signal) : openRemote(input, signal);
  }
  if (input instanceof Response) {
    const body = bodyOf(input).pipeThrough(new TransformStream(), { signal });
    return slicesOf(await new Response(body).blob(), signal);
  }
  if (input instanceof Blob) {
    return { size: input.size, slice: (start, end) => input.slice(start, end).arrayBuffer() };
  }
  const bytes = bytesOf(input);
  const slice = (start: number, end: number) => Promise.resolve(bytes.slice(start, end).buffer);
  return { size: bytes.length, slice };
}

/** By ranges if the server answers a request for one, and tells the file's size. Otherwise whole. */
async function openRemote(url: URL, signal: AbortSignal): Promise<Slices> {
  // Another origin may refuse the header itself.
  const first = await fetchRange(url, `0-${FIRST_RANGE_BYTES - 1}`, signal).catch(() => undefined);
  if (first?.status === 200) return slicesOf(first, signal);
  const size = first?.status === PARTIAL_CONTENT ? await sizeOf(url, first, signal) : undefined;
  if (first && size && size <= FIRST_RANGE_BYTES) return slicesOf(first, signal);
  await first?.body?.cancel();
  if (!first || !size) return slicesOf(await fetch(url, { signal }), signal);

  const slice: Slices['slice'] = async (start, end, signal) => {
    const response = await fetchRange(url, `${start}-${end - 1}`, signal);
    const bytes = await new Response(bodyOf(response)).arrayBuffer();
    const isPart = response.status === PARTIAL_CONTENT;
    const sizeNow = isPart ? (statedSize(response) ?? size) : bytes.byteLength;
    if (sizeNow !== size || response.headers.get('ETag') !== first.headers.get('ETag')) {
      throw new WasmboostError('SOURCE_CHANGED', `${url.href} changed while it was being read.`);
    }
    return isPart ? bytes : bytes.slice(start, end);
  };
  return { size, slice };
}

/** Another origin hides `Content-Range` unless it is set up to show it, but never the length. */
async function sizeOf(url: URL, part: Response, signal: AbortSignal): Promise<number | undefined> {
  const stated = statedSize(part);
  if (stated !== undefined) return stated;
  // With a range, the length is not that of a compressed copy.
  const head = await fetchRange(url, '0-', signal, 'HEAD').catch(() => undefined);
  return head?.ok ? Number(head.headers.get('Content-Length')) : undefined;
}

function statedSize({ headers }: Response): number | undefined {
  const digits = /\/(\d+)$/.exec(headers.get('Content-Range') ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}

function fetchRange(url: URL, range: string, signal: AbortSignal, method = 'GET') {
  return fetch(url, { method, headers: { Range: `bytes=${range}` }, signal });
}
