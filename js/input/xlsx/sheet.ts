// A sheet's XML to rows of text.

import { spellIso, spellNumber } from './cells.js';
import type { Sheet, Workbook } from './workbook.js';
import { scanXml, TextGatherer } from './xml.js';
import type { Attributes, XmlListener } from './xml.js';
import { damaged } from './zip.js';

/** A row with something in it. */
export interface SheetRow {
  /** As the sheet shows it, from 1. */
  number: number;
  /** By column, with holes for empty cells. The last is filled. */
  cells: string[];
}

/** For each row on which cells are merged downwards, their columns and last rows. */
export type Merges = Map<number, { column: number; lastRow: number }[]>;

/** Excel's limit, and LibreOffice's for its largest sheets. */
const MAX_COLUMNS = 1 << 14;
const MAX_ROWS = 1 << 24;

/** Yields the rows a few at a time. */
export async function* readSheet(
  workbook: Workbook,
  sheet: Sheet,
  merges: Merges,
  signal?: AbortSignal,
): AsyncGenerator<SheetRow[]> {
  const reader = new SheetReader(workbook, merges);
  const steps = scanXml(sheet.part, reader, signal);
  while (!(await steps.next()).done) yield reader.rows.splice(0);
}

/** Merges are listed after the cells. A search for them takes a fraction of the time of parsing. */
export async function findMerges(sheet: Sheet, signal?: AbortSignal): Promise<Merges> {
  const withinColumn = /<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+)(\d+):\1(\d+)["']/g;
  const merges: Merges = new Map();
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of sheet.part.read(signal)) {
    const text = rest + decoder.decode(chunk, { stream: true });
    const end = text.lastIndexOf('>') + 1;
    rest = end > 0 ? text.slice(end) : '';
    if (!text.includes('mergeCell')) continue;
    for (const [, letters = '', first, last] of text.slice(0, end).matchAll(withinColumn)) {
      const merge = { column: columnOf(letters), lastRow: Number(last) };
      merges.set(Number(first), [...(merges.get(Number(first)) ?? []), merge]);
    }
  }
  return merges;
}

class SheetReader implements XmlListener {
  readonly rows: SheetRow[] = [];
  private readonly gatherer = new TextGatherer();
  /** The merged cells that reach down to this row, by column. */
  private readonly spans = new Map<number, { text: string; lastRow: number }>();
  private row: SheetRow = { number: 0, cells: [] };
  private column = -1;
  private cell: Attributes = {};
  private isInData = false;

  constructor(
    private readonly workbook: Workbook,
    private readonly merges: Merges,
  ) {}

  open(name: string, attributes: Attributes): void {
    if (!this.isInData) this.isInData = name === 'sheetData';
    else if (name === 'c') {
      this.cell = attributes;
      this.column = attributes.r ? columnOf(attributes.r) : this.column + 1;
      if (this.column < 0 || this.column >= MAX_COLUMNS) throw this.damaged('a cell out of range');
    } else if (name === 'row') {
      const number = attributes.r ? Number(attributes.r) : this.row.number + 1;
      if (!(number <= MAX_ROWS)) throw this.damaged('a row out of range after it');
      [this.row, this.column] = [{ number, cells: [] }, -1];
    } else this.gatherer.open(name);
  }

  text(text: string): void {
    this.gatherer.text(text);
  }

  close(name: string): void {
    if (!this.isInData) return;
    if (name === 'c') {
      const stored = this.gatherer.take();
      const text = stored && this.spell(stored);
      if (text.trim()) this.row.cells[this.column] = text;
    } else if (name === 'row') this.endRow();
    else if (name === 'sheetData') this.isInData = false;
    else this.gatherer.close(name);
  }

  private spell(stored: string): string {
    const { t: type = 'n', s: style = 0 } = this.cell;
    if (type === 'n') {
      const value = stored.trim() ? Number(stored) : NaN;
      const speller = this.workbook.spellers[+style] ?? spellNumber;
      const text = Number.isFinite(value) ? speller(value) : stored;
      return this.workbook.decimal === '.' ? text : text.replace(/^(-?\d+)\./, '$1,');
    }
    if (type === 'b') return stored === '1' || stored === 'true' ? 'TRUE' : 'FALSE';
    if (type === 'd') return spellIso(stored);
    const text = type === 's' ? this.workbook.strings[+stored] : stored;
    if (text === undefined) throw this.damaged('a cell whose text is lost');
    return text;
  }

  private endRow(): void {
    const { number, cells } = this.row;
    if (cells.length === 0) return;
    for (const [column, { text, lastRow }] of this.spans) {
      if (number <= lastRow) cells[column] = text;
      else this.spans.delete(column);
    }
    for (const { column, lastRow } of this.merges.get(number) ?? []) {
      const text = cells[column];
      if (text) this.spans.set(column, { text, lastRow });
    }
    this.rows.push(this.row);
  }

  private damaged(what: string): Error {
    return damaged(`row ${this.row.number} has ${what}`);
  }
}

/** 0 for `A7`, 26 for `AA7`. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) {
    column = 26 * column + (reference.charCodeAt(at) & 31);
  }
  return column - 1;
}
