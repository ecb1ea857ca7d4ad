// Lines of text for people: tables, paragraphs and figures.

import { printable } from './terminal.js';

const WIDEST_LINE = 100;
const TAKES_TWO_COLUMNS =
  /^[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60\u{20000}-\u{3fffd}]/u;

const graphemes = new Intl.Segmenter();

function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  const each = Array.from(graphemes.segment(text), ({ segment }) =>
    TAKES_TWO_COLUMNS.test(segment),
  );
  return each.length + each.filter(Boolean).length;
}

/** The width of the terminal, up to what is easy to read. */
export function lineWidth(stream: NodeJS.WriteStream = process.stdout): number {
  return Math.min(stream.columns || WIDEST_LINE, WIDEST_LINE);
}

/** The start of the text that fits, with an ellipsis if that is not all. */
export function shorten(text: string, width: number): string {
  let kept = '';
  const shown = printable(text.slice(0, 8 * width));
  if (widthOf(shown) <= width) return shown;
  for (const { segment } of graphemes.segment(shown)) {
    if (widthOf(kept + segment) >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Breaks the text at spaces. Its first line starts with `lead`, and the others are indented as far. */
export function wrap(text: string, lead = '', width = lineWidth()): string[] {
  const [first = '', ...words] = printable(text).split(' ');
  const lines = [];
  let line = lead + first;
  for (const word of words) {
    if (widthOf(`${line} ${word}`) < width) {
      line += ` ${word}`;
    } else {
      lines.push(line);
      line = ' '.repeat(widthOf(lead)) + word;
    }
  }
  return [...lines, line];
}

/** `alignments` has `l` or `r` for each column; its last goes for any further ones. */
export function table(rows: string[][], alignments: string): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(cell)));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, widthOf(row[column] ?? '')), 0),
  );
  const pad = (cell: string, column: number) => {
    const room = ' '.repeat((widths[column] ?? 0) - widthOf(cell));
    return (alignments[column] ?? alignments.at(-1)) === 'r' ? room + cell : cell + room;
  };
  return cells.map((row) => row.map(pad).join('  ').trimEnd());
}

/** The lines of each part that has any, with a blank line between parts. */
export function paragraphs(...parts: (readonly string[])[]): string[] {
  return parts.flatMap((part) => (part.length > 0 ? ['', ...part] : [])).slice(1);
}

export function bar(share: number, width: number, rest = ''): string {
  const filled = Math.round(Math.min(Math.max(share, 0), 1) * width);
  return '█'.repeat(filled) + rest.repeat(width - filled);
}

/** Four significant digits, or all of a larger whole part. */
export function figure(value: number): string {
  if (Number.isNaN(value)) return 'n/a';
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-5)) return value.toExponential(3);
  const digits = size < 1000 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 };
  return value.toLocaleString('en', digits);
}

export function percent(share: number): string {
  return Number.isFinite(share) ? `${(100 * share).toFixed(1).replace('-0.0', '0.0')}%` : 'n/a';
}

/** As in "1 row" and "1,200 rows". */
export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number.toLocaleString('en')} ${number === 1 ? noun : plural}`;
}

export function bytes(length: number): string {
  return length < 1e6 ? `${Math.ceil(length / 1e3)} KB` : `${(length / 1e6).toFixed(1)} MB`;
}
