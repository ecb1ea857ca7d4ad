import type { Cell } from 'wasmboost';

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const significant = new Intl.NumberFormat('en', { maximumSignificantDigits: 4 });
const scientific = new Intl.NumberFormat('en', { notation: 'scientific' });

export const formatCount = (value: number) => whole.format(value);

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatNumber(value: number): string {
  if (Number.isNaN(value)) return 'n/a';
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-5)) return scientific.format(value);
  return (size >= 1000 ? whole : significant).format(value);
}

/** All the digits of a 32-bit float, and no comma in a year. */
export function formatExactly(value: number): string {
  return value.toLocaleString('en', {
    maximumSignificantDigits: 7,
    useGrouping: Math.abs(value) >= 10_000,
  });
}

/** Three significant digits, zeros included, so that scores line up. */
export function formatScore(value: number): string {
  const size = Math.abs(value);
  const text = size >= 0.0001 && size < 99.95 ? value.toPrecision(3) : formatNumber(value);
  return text.replace(/^-/, '−');
}

export function formatSigned(value: number): string {
  return `${value < 0 ? '−' : '+'}${formatScore(Math.abs(value))}`;
}

export function formatShare(share: number, digits = 1): string {
  return Number.isNaN(share) ? 'n/a' : `${(100 * share).toFixed(digits)}%`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))} ${units[power]}`;
}

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 10_000) return `${Math.max(ms / 1000, 0.1).toFixed(1)} s`;
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** No more exact than a guess deserves. */
export function formatEstimate(ms: number): string {
  return ms < 90_000 ? `${Math.max(Math.ceil(ms / 1000), 1)} s` : `${formatCount(ms / 60_000)} min`;
}

export function formatDay(ms: number): string {
  const date = new Date(ms);
  return Number.isNaN(date.getTime()) ? String(ms) : date.toISOString().slice(0, 10);
}

export function isMissing(cell: Cell): boolean {
  return cell == null || cell === '' || Number.isNaN(cell);
}

/** What wasmboost takes for a missing value among numbers and dates, but not among text. */
const PLACEHOLDER = /^(#?n\/?a|n\.a\.|<na>|-?nan|nat|null|none|nil|undefined|\\n|[?.—]|--?)$/i;

export const isPlaceholder = (cell: Cell) =>
  typeof cell === 'string' && PLACEHOLDER.test(cell.trim());

/** A list or a struct, which no model learns from. */
export function isNested(cell: unknown): boolean {
  return typeof cell === 'object' && cell !== null && !(cell instanceof Date);
}

/** A cell in full, as a file would hold it. */
export function spell(cell: Cell): string {
  if (isMissing(cell)) return '';
  if (isNested(cell))
    return JSON.stringify(cell, (_, it) => (typeof it === 'bigint' ? `${it}` : it));
  if (!(cell instanceof Date)) return String(cell).trim();
  return cell.toJSON()?.replace('T00:00:00.000Z', '') ?? '';
}

export function shorten(text: string, length: number): string {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join('')}…` : text;
}

export const withoutExtension = (fileName: string) => fileName.replace(/\.\w+(\.gz)?$/, '');
