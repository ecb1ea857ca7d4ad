// The parts of Observable Plot that the charts use, so that the rest stays out of the bundle.
import { axisX, axisY, gridY, line } from '@observablehq/plot';
import type { AxisXOptions, AxisYOptions } from '@observablehq/plot';

export { dot, line, plot, rectY, ruleX } from '@observablehq/plot';

const QUIET = { tickSize: 0, tickPadding: 8, labelArrow: false };

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });

const decimals = (value: number) =>
  Number(value.toPrecision(6)).toString().split('.')[1]?.length ?? 0;

/** Short enough for a margin, with no comma in a year, and as many decimals as its neighbours. */
export function tick(value: number, _at?: number, ticks: number[] = [value]): string {
  if (ticks.some((it) => Math.abs(it) >= 10_000)) return compact.format(value);
  if (ticks.every((it) => Math.abs(it) < 0.001)) return value === 0 ? '0' : value.toExponential(1);
  return value.toFixed(Math.max(...ticks.map(decimals))).replace('-', '−');
}

export const bottomAxis = (label: string | null, options?: AxisXOptions) =>
  axisX({ ...QUIET, label, labelAnchor: 'center', tickFormat: tick, ...options });

export const leftAxis = (label: string, options?: AxisYOptions) => [
  gridY({ ticks: 5, stroke: 'var(--line)', strokeOpacity: 1 }),
  axisY({ ...QUIET, label, ticks: 5, tickFormat: tick, ...options }),
];

export const percent = (share: number) => `${Number((100 * share).toFixed(1))}%`;

export const diagonal = (from: number, to: number) =>
  line(
    [
      [from, from],
      [to, to],
    ],
    { stroke: 'var(--quiet)', strokeDasharray: '4 4' },
  );
