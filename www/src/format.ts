import type { Cell, ColumnType } from 'wasmboost';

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
  return (size >= 1000 ? whole : significant).format(value).replace('-', '−');
}

/** Three significant digits, zeros included, so that scores line up. */
export function formatScore(value: number): string {
  const size = Math.abs(value);
  const text = size >= 0.0001 && size < 99.95 ? value.toPrecision(3) : formatNumber(value);
  return text.replace(/^-/, '−');
}

export function formatSigned(value: number): string {
  return value > 0 ? `+${formatScore(value)}` : formatScore(value);
}

/** What rounds to zero has no sign. */
const withMinus = (text: string) => text.replace(/^-/, Number(text) === 0 ? '' : '−');

export function formatShare(share: number, digits = 1): string {
  return Number.isNaN(share) ? 'n/a' : `${withMinus((100 * share).toFixed(digits))}%`;
}

/** Rounded down, so that it never claims a perfect model. */
export const formatSkill = (skill: number) =>
  skill < 0.01 ? 'under 1%' : formatShare(Math.floor(100 * skill) / 100, 0);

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

export const formatMoment = (ms: number) =>
  new Date(ms).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

/** A number's digits, without those that only its binary form adds. */
function digitsOf(value: number): string {
  const isSingle = Math.fround(value) === value && !Number.isInteger(value);
  const tries = (isSingle ? [6, 7, 8] : []).map((digits) => Number(value.toPrecision(digits)));
  const short = tries.find((it) => Math.fround(it) === value);
  return String(short ?? (Number.isInteger(value) ? value : Number(value.toPrecision(15))));
}

const TIME_UNITS_MS = [86_400_000, 3_600_000, 900_000, 60_000, 1000];

/** A model holds dates as 32-bit floats, two minutes apart. This is the one that was likely meant. */
export function roundestMoment(ms: number): number {
  const rounded = TIME_UNITS_MS.map((unit) => Math.round(ms / unit) * unit);
  return rounded.find((moment) => Math.fround(moment) === Math.fround(ms)) ?? ms;
}

/** In UTC, as wasmboost reads it, and with its time of day if it has one. */
function spellDate(ms: number): string {
  const text = new Date(ms).toJSON() ?? String(ms);
  return text.replace(/T00:00:00.000Z|(:00)?\.000Z|Z/, '').replace('T', ' ');
}

function spellTime(ms: number): string {
  const size = Math.round(Math.abs(ms));
  const rest = new Date(size % 3_600_000).toISOString().slice(14, 23).replace('.000', '');
  return `${ms < 0 ? '-' : ''}${Math.floor(size / 3_600_000)}:${rest}`;
}

/** A cell in full, in a form that wasmboost reads back. */
export function spell(cell: Cell, type?: ColumnType): string {
  if (cell == null || Number.isNaN(cell)) return '';
  if (cell instanceof Date) return spellDate(cell.getTime());
  if (typeof cell !== 'number' || !Number.isFinite(cell)) return String(cell);
  return type === 'date' ? spellDate(cell) : type === 'time' ? spellTime(cell) : digitsOf(cell);
}

export const quoted = (name: unknown) => `“${String(name)}”`;

export function shorten(text: string, length: number): string {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join('')}…` : text;
}

const LONGEST_STEM = 60;

/** A name for what is made from a file. No browser will alter it, so copied code can rely on it. */
export function nameAfter(fileName: string, ending: string): string {
  const words = fileName.replace(/\.\w+(\.gz)?$/, '').match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];
  const stem = [...words.join('-')].slice(0, LONGEST_STEM).join('');
  return stem ? `${stem}-${ending}` : ending;
}
