// Files, pipes and standard input, opened far enough to tell what they hold.

import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { isatty } from 'node:tty';
import { pathToFileURL } from 'node:url';
import { type FileFormat, fileFormat } from '../index.js';
import { fileFailure, usage } from './failure.js';
import { protect } from './output.js';

export interface Input {
  /** For messages. */
  name: string;
  format: FileFormat;
  /** A file that can be read again, or bytes that come once. */
  content: URL | AsyncIterable<Uint8Array>;
}

const STANDARD_INPUT = 0;
/** Enough for a gzip header and the start of its text. */
const HEAD_BYTES = 1024;
let isStandardInputTaken = false;

/** With no paths, standard input is read, unless that is the keyboard. */
export async function openInputs(paths: string[]): Promise<Input[]> {
  if (paths.length === 0 && isatty(STANDARD_INPUT)) {
    throw usage('Name a file to read, or pipe one in.');
  }
  const inputs = [];
  for (const path of paths.length > 0 ? paths : ['-']) inputs.push(await openInput(path));
  return inputs;
}

/** `-` is standard input. */
export async function openInput(path: string): Promise<Input> {
  if (/^https?:\/\//i.test(path)) {
    throw usage(`${path} is an address. Download it first, or pipe it in from curl.`);
  }
  const name = path === '-' ? 'standard input' : path;
  try {
    protect(path === '-' ? STANDARD_INPUT : path, name);
    const isFile = path !== '-' && fs.statSync(path).isFile();
    const stream = path === '-' ? takeStandardInput() : fs.createReadStream(path);
    const chunks = stream[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
    const head = await readHead(chunks);
    if (head.length === 0) throw new Error('it is empty');
    const format = await fileFormat(new File([new Uint8Array(head)], name));
    if (!isFile) return { name, format, content: joined(head, chunks) };
    await chunks.return?.();
    return { name, format, content: pathToFileURL(path) };
  } catch (thrown) {
    throw fileFailure('read', name, thrown);
  }
}

/** A file with the input's bytes. Those of a pipe are copied to one, which is removed on exit. */
export async function asFile(input: Input): Promise<URL> {
  if (input.content instanceof URL) return input.content;
  try {
    const folder = fs.mkdtempSync(join(tmpdir(), 'wasmboost-input-'));
    process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
    const path = join(folder, 'copy');
    await pipeline(input.content, fs.createWriteStream(path));
    return (input.content = pathToFileURL(path));
  } catch (thrown) {
    throw fileFailure('write', `a copy of ${input.name} in ${tmpdir()}`, thrown);
  }
}

function takeStandardInput(): NodeJS.ReadStream {
  if (isStandardInputTaken) throw usage('Standard input can be read only once. Name a file.');
  isStandardInputTaken = true;
  return process.stdin;
}

async function readHead(chunks: AsyncIterator<Buffer>): Promise<Buffer> {
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  return head;
}

async function* joined(head: Buffer, rest: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
  yield head;
  yield* rest;
}
