// All that is printed passes through here, so that nobody's text can steer the terminal.

import { fileFailure } from './failure.js';

/** Control codes, and the marks that reorder or break a line. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** The text with its control codes spelled out, but for the `allowed` ones. */
export function printable(text: string, allowed = ''): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, (character) => {
    if (allowed.includes(character)) return character;
    return { '\n': '\\n', '\r': '\\r', '\t': '\\t' }[character] ?? escaped(character);
  });
}

/** Resolves once standard output has taken the data. If nobody reads on, the program ends. */
export function write(data: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(data, (error?: NodeJS.ErrnoException | null) => {
      if (error?.code === 'EPIPE') process.exit(0);
      if (error) reject(fileFailure('write', 'to standard output', error));
      else resolve();
    });
  });
}

export function printLines(lines: readonly string[]): Promise<void> {
  return write(lines.map((line) => `${printable(line)}\n`).join(''));
}

export function printJson(value: unknown): Promise<void> {
  const text = JSON.stringify(value, undefined, 2);
  return write(`${text.replace(UNPRINTABLE, (it) => (it === '\n' ? it : escaped(it)))}\n`);
}

let hasStatus = false;

/** Writes over the last status on standard error, which must be a terminal. */
export function showStatus(line: string): void {
  process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  hasStatus = line !== '';
}

export function clearStatus(): void {
  if (hasStatus) showStatus('');
}

/** Says something beside the result, on standard error. */
export function tell(...lines: string[]): void {
  clearStatus();
  process.stderr.write(lines.map((line) => `${printable(line)}\n`).join(''));
}
