// Where results go. A file appears whole or not at all, and never in place of an input.

import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { fileFailure, usage } from './failure.js';
import { printable, write } from './terminal.js';

export interface Output {
  /** `undefined` for standard output. */
  path?: string;
  write(this: void, bytes: Uint8Array): Promise<void> | void;
  /** Until this is called, a file is written under another name, which is removed on exit. */
  finish(): void;
}

const STANDARD_OUTPUT = 1;
/** By identity, since a file can have many paths. */
const inputs = new Map<string, string>();

function statOf(file: string | number): fs.BigIntStats | undefined {
  return typeof file === 'number'
    ? fs.fstatSync(file, { bigint: true })
    : fs.statSync(file, { bigint: true, throwIfNoEntry: false });
}

/** Keeps a path or an open file from being written to. */
export function protect(file: string | number, name = String(file)): void {
  const stats = statOf(file);
  if (stats?.isFile()) inputs.set(`${stats.dev}:${stats.ino}`, name);
}

function refuseInput(stats: fs.BigIntStats | undefined): void {
  const input = stats && inputs.get(`${stats.dev}:${stats.ino}`);
  if (input) throw usage(`The output would overwrite ${input}, which is being read.`);
}

export function isStandardOutput(path: string | undefined): path is undefined | '-' {
  return path === undefined || path === '-' || path === '/dev/stdout';
}

/** Open it after the inputs and before the work, so that a bad path wastes none. */
export function openOutput(path: string | undefined): Output {
  if (isStandardOutput(path)) {
    refuseInput(statOf(STANDARD_OUTPUT));
    const shown = (bytes: Uint8Array) => printable(new TextDecoder().decode(bytes), '\t\n');
    return { write: (bytes) => write(process.stdout.isTTY ? shown(bytes) : bytes), finish() {} };
  }
  const attempt = <T>(step: () => T): T => {
    try {
      return step();
    } catch (thrown) {
      throw fileFailure('write', path, thrown);
    }
  };
  const { file, finish } = attempt(() => openFile(path));
  // Each piece is a gzip member of its own, and readers join them.
  const pack = /\.gz$/i.test(path) ? gzipSync : (bytes: Uint8Array) => bytes;
  return {
    path,
    write: (bytes) => attempt(() => fs.writeFileSync(file, pack(bytes))),
    finish: () => attempt(finish),
  };
}

function openFile(path: string): { file: number; finish: () => void } {
  const old = statOf(path);
  refuseInput(old);
  // A device or a pipe cannot be replaced. For a folder or no name, this fails with the reason.
  if (old ? !old.isFile() : /(^|[\\/])$/.test(path)) {
    const file = fs.openSync(path, 'w');
    return { file, finish: () => fs.closeSync(file) };
  }
  if (old) fs.accessSync(path, fs.constants.W_OK);
  const target = old ? fs.realpathSync(path) : path;
  const name = `.${basename(target).slice(0, 40)}.${randomBytes(4).toString('hex')}.part`;
  const draft = join(dirname(target), name);
  const file = fs.openSync(draft, 'wx', old && Number(old.mode));
  process.on('exit', () => fs.rmSync(draft, { force: true }));
  const finish = () => {
    fs.fsyncSync(file);
    fs.closeSync(file);
    fs.renameSync(draft, target);
  };
  return { file, finish };
}
