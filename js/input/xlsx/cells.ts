// A cell's stored value as text that has one reading. Only its format says that a number is a date.

import { format, getFormatInfo } from 'numfmt';

/** Spells the numbers of one style. */
export type Speller = (value: number) => string;

const DAY_MS = 86_400_000;
const EPOCH_1900 = Date.UTC(1899, 11, 30);
const EPOCH_1904 = Date.UTC(1904, 0, 1);
/** Excel counts a 29 February 1900, so the days before it are one out. */
const FALSE_LEAP_DAY = 60;
/** From here on a number that is shown as a time of day is a date (in 1927) and not a duration. */
const FIRST_DATED_TIME = 10_000;

/** The formats that a workbook need not spell out, by id (ECMA-376, part 1, 18.8.30). */
const BUILT_IN: [first: number, last: number, pattern: string][] = [
  [14, 17, 'yyyy-mm-dd'],
  [18, 21, 'h:mm'],
  [22, 22, 'yyyy-mm-dd'],
  [32, 33, 'h:mm'],
  [27, 36, 'yyyy-mm-dd'],
  [46, 46, '[h]:mm'],
  [45, 47, 'h:mm'],
  [50, 58, 'yyyy-mm-dd'],
];

export function builtInFormat(id: number): string {
  return BUILT_IN.find(([first, last]) => id >= first && id <= last)?.[2] ?? 'General';
}

export function spellerOf(pattern: string, is1904: boolean): Speller {
  const type = typeOf(pattern);
  const date: Speller = (days) => spellDate(days, is1904);
  if (/\[(h+|m+|s+)\]/i.test(pattern) && type === 'time') return spellDuration;
  if (type === 'time') return (days) => (days < FIRST_DATED_TIME ? spellDuration : date)(days);
  if (type === 'date' || type === 'datetime') return date;
  // Postal codes and the like: `00000`, `000-00-0000`, `[<=99999]00000;00000-0000`.
  if (/^00[0 -]*(;[0 @-]*)*$/.test(pattern.replace(/\[[^\]]*\]|[\\"]/g, ''))) {
    return (value) => (Number.isSafeInteger(value) ? format(pattern, value) : spellNumber(value));
  }
  return spellNumber;
}

function typeOf(pattern: string): string {
  try {
    return getFormatInfo(pattern).type;
  } catch {
    return 'error';
  }
}

/** `1.234` gets a fourth decimal, so that its point cannot be taken for a mark of thousands. */
export function spellNumber(value: number): string {
  const text = String(value);
  return /^-?[1-9]\d{0,2}\.\d{3}$/.test(text) ? `${text}0` : text;
}

function spellDate(days: number, is1904: boolean): string {
  // There is no day 0: that is what a formula makes of an empty cell.
  if (!is1904 && days >= 0 && days < 1) return days === 0 ? '' : spellDuration(days);
  const isEarly = days > 0 && days < FALSE_LEAP_DAY;
  const epoch = is1904 ? EPOCH_1904 : EPOCH_1900 + (isEarly ? DAY_MS : 0);
  const date = new Date(epoch + Math.round(days * DAY_MS));
  const year = date.getUTCFullYear();
  return year >= 1 && year <= 9999 ? spellIso(date.toISOString()) : spellNumber(days);
}

/** As in `9:30:00` and `27:15:03.5`. */
function spellDuration(days: number): string {
  const ms = Math.round(Math.abs(days) * DAY_MS);
  if (!Number.isSafeInteger(ms)) return spellNumber(days);
  const withinHour = new Date(ms % DAY_MS)
    .toISOString()
    .slice(13, 23)
    .replace(/\.?0{0,3}$/, '');
  return `${days < 0 && ms > 0 ? '-' : ''}${Math.floor(ms / 3_600_000)}${withinHour}`;
}

/** An ISO date or time without the parts that say nothing. No time zone comes into it. */
export function spellIso(text: string): string {
  return text
    .replace(/(\.0+)?Z?$/, '')
    .replace(/^(1899-12-3[01])?T/, '')
    .replace(/T00:00(:00)?$/, '');
}
