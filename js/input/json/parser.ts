// JSON text, in chunks, to values. Unlike `JSON.parse` it keeps the order of keys such as "2021" and
// the digits of big integers, takes Python's NaN, and can hand over a long list item by item.

import { createScanner } from 'jsonc-parser';
import type { JSONScanner } from 'jsonc-parser';

import { WasmboostError } from '../../common/errors.js';
import { show } from '../../common/options.js';

export type JsonObject = Map<string, Json>;
export type Container = Json[] | JsonObject;
export type Json = null | boolean | number | bigint | string | Container;

/** Takes a value, and the line on which it starts. */
export type Sink = (value: Json, line: number) => void;

export interface Listener {
  /** Takes each value at the top of the text. */
  onDocument: Sink;
  /** A container has `LONG` items. A sink that is returned gets the rest in its place. */
  onLong(container: Container, document: Container): Sink | undefined;
}

export const LONG = 1000;

const MAX_DEPTH = 500;
const MAX_TOKEN_LENGTH = 1 << 24;
/** What may be held at once, in items of arrays: about a gigabyte. */
const MAX_HELD = 50_000_000;
/** An entry of an object takes the memory of this many items. */
const ENTRY_SIZE = 5;

const WORDS = new Map<string, Json>([
  ['null', null],
  ['true', true],
  ['false', false],
  ['NaN', NaN],
  ['Infinity', Infinity],
]);
/** The scanner takes this for two tokens. */
const LONGEST_WORD = '-Infinity';

/** A container that is still open. */
interface Frame {
  container: Container;
  line: number;
  key: string;
  sink?: Sink;
}

export class JsonParser {
  private readonly stack: Frame[] = [];
  private top: Frame | undefined;
  private expected: 'a value' | 'a key' | 'a colon' | 'a comma' = 'a value';
  /** The text after the last whole token, and how much of it was scanned in vain. */
  private rest = '';
  private scanned = 0;
  private line = 1;
  private held = 0;

  constructor(private readonly listener: Listener) {}

  /** The line on which the open document starts. */
  get documentLine(): number | undefined {
    return this.stack[0]?.line;
  }

  write(chunk: string, isLast: boolean): void {
    const text = (this.rest += chunk);
    // Waiting for twice the text keeps a very long string from costing quadratic time.
    if (!isLast && text.length < 2 * this.scanned) return;
    const scanner = createScanner(text, true);
    const firstLine = this.line;
    // A token that ends near the end of the chunk may go on in the next.
    const safeEnd = isLast ? text.length : text.length - LONGEST_WORD.length;
    let end = 0;
    for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
      if (scanner.getPosition() > safeEnd) break;
      this.line = firstLine + scanner.getTokenStartLine();
      this.take(scanner, text);
      end = scanner.getPosition();
    }
    this.rest = text.slice(end);
    this.scanned = this.rest.length;
    if (this.scanned > MAX_TOKEN_LENGTH) throw this.tooMuch('a value of more than 16 MiB');
    if (isLast && this.top) throw this.invalid('it ends too soon, as if it was cut short');
  }

  private take(scanner: JSONScanner, text: string): void {
    const start = scanner.getTokenOffset();
    const first = text[start];
    const { top, expected } = this;
    const isList = Array.isArray(top?.container);
    if (first === '"' && scanner.getTokenError()) {
      throw this.invalid('a string is not closed, or has a stray backslash or control character');
    }
    if (first === ',' && expected === 'a comma') this.expected = isList ? 'a value' : 'a key';
    else if (first === ':' && expected === 'a colon') this.expected = 'a value';
    else if (first === '"' && expected === 'a key' && top) {
      top.key = scanner.getTokenValue();
      this.expected = 'a colon';
    } else if (top && first === (isList ? ']' : '}') && this.mayClose(isList)) this.close(top);
    else if (expected !== 'a value') throw this.unexpected(text, start);
    else if (first === '[' || first === '{') this.open(first === '[' ? [] : new Map());
    else {
      const value = first === '"' ? scanner.getTokenValue() : scalarOf(scanner, text);
      if (value === undefined) throw this.unexpected(text, start);
      this.attach(value);
      this.finish(value, this.line);
    }
  }

  private mayClose(isList: boolean): boolean {
    return this.expected === 'a comma' || this.expected === (isList ? 'a value' : 'a key');
  }

  private open(container: Container): void {
    if (this.stack.length === MAX_DEPTH) throw this.tooMuch(`more than ${MAX_DEPTH} levels`);
    this.attach(container);
    this.stack.push((this.top = { container, line: this.line, key: '' }));
    this.expected = Array.isArray(container) ? 'a value' : 'a key';
  }

  private close({ container, line }: Frame): void {
    this.stack.pop();
    this.top = this.stack.at(-1);
    this.finish(container, line);
  }

  /** A container joins its parent when it opens, so the document always shows all that was read. */
  private attach(value: Json): void {
    const { top } = this;
    if (!top || top.sink) return;
    const { container } = top;
    if (Array.isArray(container)) container.push(value);
    else container.set(top.key, value);
    this.held += Array.isArray(container) ? 1 : ENTRY_SIZE;
    if (this.held > MAX_HELD) {
      throw this.tooMuch('too many values that cannot be read row by row. Save it as JSON Lines');
    }
  }

  private finish(value: Json, line: number): void {
    const { top } = this;
    this.expected = top ? 'a comma' : 'a value';
    if (!top || top.sink) {
      this.held = 0;
      (top?.sink ?? this.listener.onDocument)(value, line);
    } else if (isContainer(value) && sizeOf(top.container) === LONG) {
      top.sink = this.listener.onLong(top.container, (this.stack[0] as Frame).container);
    }
  }

  private unexpected(text: string, start: number): WasmboostError {
    const [found] = /^("[^"\r\n]*"?|[\w.+-]+|[^])/.exec(text.slice(start, start + 40)) ?? [];
    return this.invalid(`${show(found)} stands where ${this.expected} should be`);
  }

  private invalid(problem: string): WasmboostError {
    const { line } = this;
    return new WasmboostError('INVALID_DATA', `Line ${line} is not valid JSON: ${problem}.`, {
      line,
    });
  }

  private tooMuch(what: string): WasmboostError {
    const { line } = this;
    return new WasmboostError('LIMIT_EXCEEDED', `Line ${line}: the JSON has ${what}.`, { line });
  }
}

/** A number or a word; `undefined` for any other token. */
function scalarOf(scanner: JSONScanner, text: string): Json | undefined {
  const token = scanner.getTokenValue();
  const start = scanner.getTokenOffset();
  if (token === '-' && text.startsWith(LONGEST_WORD, start)) {
    scanner.setPosition(start + LONGEST_WORD.length);
    return -Infinity;
  }
  const number = token === '' || scanner.getTokenError() ? NaN : Number(token);
  if (Number.isNaN(number)) return WORDS.get(token);
  const isRounded = Math.abs(number) > Number.MAX_SAFE_INTEGER && /^-?\d{1,100}$/.test(token);
  return isRounded ? BigInt(token) : number;
}

export function isContainer(value: Json | undefined): value is Container {
  return typeof value === 'object' && value !== null;
}

export function sizeOf(container: Container): number {
  return Array.isArray(container) ? container.length : container.size;
}
