import { SaxesParser } from 'saxes';

import { damaged } from './zip.js';
import type { ZipEntry } from './zip.js';

export type Attributes = Partial<Record<string, string>>;

/** Names come without their prefix, which each writer chooses for itself. */
export interface XmlListener {
  open(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

/** Parses a part of the workbook, and yields after each chunk of it. */
export async function* scanXml(
  part: ZipEntry,
  listener: XmlListener,
  signal?: AbortSignal,
): AsyncGenerator<void> {
  const parser = new SaxesParser({ position: false, xmlns: false } as const);
  const onText = (text: string) => listener.text?.(text);
  parser.on('opentag', (tag) => listener.open(localName(tag.name), tag.attributes));
  parser.on('closetag', (tag) => listener.close?.(localName(tag.name)));
  parser.on('text', onText);
  parser.on('cdata', onText);
  parser.on('error', ({ message }) => {
    throw damaged(`its XML is not valid (${message.replace(/\.$/, '')})`);
  });
  const decoder = new TextDecoder();
  for await (const chunk of part.read(signal)) {
    parser.write(decoder.decode(chunk, { stream: true }));
    yield;
  }
  parser.close();
}

/** Parses all of a part, if there is one. */
export async function readXml(
  part: ZipEntry | undefined,
  listener: XmlListener,
  signal?: AbortSignal,
): Promise<void> {
  const steps = part && scanXml(part, listener, signal);
  while (steps && !(await steps.next()).done);
}

export function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** Gathers the text of a cell or a shared string, without formulas and phonetic guides. */
export class TextGatherer {
  private gathered = '';
  private isText = false;
  private isGuide = false;

  open(name: string): void {
    if (name === 'rPh') this.isGuide = true;
    this.isText = (name === 'v' || name === 't') && !this.isGuide;
  }

  text(text: string): void {
    if (this.isText) this.gathered += text;
  }

  close(name: string): void {
    if (name === 'rPh') this.isGuide = false;
    this.isText = false;
  }

  /** What was gathered since the last call. */
  take(): string {
    const { gathered } = this;
    this.gathered = '';
    return gathered.includes('_x') ? unescaped(gathered) : gathered;
  }
}

/** Excel writes a carriage return as `_x000D_`. */
export function unescaped(text: string): string {
  return text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) =>
    String.fromCharCode(parseInt(code, 16)),
  );
}
