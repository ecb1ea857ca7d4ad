// Durations, times of day and intervals, as milliseconds.

/** The units of time, numbered as in the Arrow format. */
export const TimeUnit = { SECONDS: 0, MILLIS: 1, MICROS: 2, NANOS: 3 } as const;

export const DAY_MS = 86_400_000;
/** An interval has no start to count its months from. DuckDB and PostgreSQL order them by this. */
const MONTH_DAYS = 30;

export function ticksToMs(ticks: number | bigint, unit: number): number {
  return unit === TimeUnit.SECONDS ? Number(ticks) * 1e3 : Number(ticks) / 1e3 ** (unit - 1);
}

export function intervalToMs(months: number, days: number, milliseconds: number): number {
  return (months * MONTH_DAYS + days) * DAY_MS + milliseconds;
}
