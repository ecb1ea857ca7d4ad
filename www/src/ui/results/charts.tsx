import type { CalibrationBin, IntervalCoverage, Residuals, RocPoint } from 'wasmboost';
import { formatNumber, formatScore, formatShare } from '../../format';
import { Chart } from '../common/Chart';
import { Card } from '../common/layout';

const LINE = { stroke: 'var(--series-1)', strokeWidth: 2 };

export function Roc({
  points,
  chosen,
}: {
  points: readonly RocPoint[];
  chosen?: [number, number];
}) {
  const curve = [
    [0, 0],
    ...points.map((it) => [it.falsePositiveRate, it.truePositiveRate]),
    [1, 1],
  ];
  return (
    <Card
      id="roc"
      title="Catches against false alarms"
      note="The ROC curve, with your threshold. The diagonal is chance."
    >
      <Chart
        label="The share that is caught, against the share of other rows that raise a false alarm, at every threshold."
        inputs={[points, ...(chosen ?? [0, 0])]}
        draw={(Plot) => ({
          marks: [
            Plot.leftAxis('Caught', { tickFormat: Plot.percent }),
            Plot.bottomAxis('False alarms', { tickFormat: Plot.percent, ticks: 5 }),
            Plot.diagonal(0, 1),
            Plot.line(curve, LINE),
            chosen && Plot.dot([chosen], { r: 5, fill: 'var(--text)', stroke: 'var(--surface)' }),
          ],
        })}
      />
    </Card>
  );
}

export function Calibration({
  bins,
  isShare,
}: {
  bins: readonly CalibrationBin[];
  isShare: boolean;
}) {
  const values = bins.flatMap(({ predicted, observed }) => [predicted, observed]);
  const [least, most] = [isShare ? 0 : Math.min(...values), Math.max(...values)];
  const format = isShare ? formatShare : formatNumber;
  const pairs = bins.map((it) => `${format(it.predicted)} against ${format(it.observed)}`);
  const place = { x: 'predicted', y: 'observed' };
  return (
    <Card
      id="calibration"
      title={isShare ? 'Can its probabilities be trusted?' : 'Predicted against actual'}
      note="Each dot is a group of similar predictions. On the diagonal, they came true."
    >
      <Chart
        label={`Predicted against actual: ${pairs.join('; ')}.`}
        inputs={[bins]}
        draw={(Plot) => {
          const ticks = { ticks: 5, tickFormat: isShare ? Plot.percent : Plot.tick };
          return {
            marks: [
              Plot.leftAxis(isShare ? 'Came true' : 'Actual', ticks),
              Plot.bottomAxis('Predicted', ticks),
              Plot.diagonal(least, most),
              Plot.dot(bins, { ...place, r: 5, fill: 'var(--series-1)', stroke: 'var(--surface)' }),
            ],
          };
        }}
      />
    </Card>
  );
}

export function Misses({ residuals }: { residuals: Residuals }) {
  const { histogram, mean } = residuals;
  return (
    <Card
      id="misses"
      title="How far it misses"
      note="Left of zero it predicted too much; right of zero, too little."
    >
      <Chart
        label={`A histogram of actual less predicted, from ${formatNumber(histogram[0]?.from ?? 0)} to ${formatNumber(histogram.at(-1)?.to ?? 0)}, with a mean of ${formatNumber(mean)}.`}
        inputs={[histogram]}
        draw={(Plot, width) => ({
          marks: [
            Plot.leftAxis('Rows', { tickFormat: Plot.percent }),
            Plot.bottomAxis('Actual less predicted', { ticks: Math.min(width / 90, 8) }),
            Plot.rectY(histogram, {
              x1: 'from',
              x2: 'to',
              y: 'share',
              fill: 'var(--series-1)',
              insetRight: 1.5,
              ry2: 2,
            }),
            Plot.ruleX([0], { stroke: 'var(--text)', strokeDasharray: '3 3' }),
          ],
        })}
      />
    </Card>
  );
}

export function Ranges({ intervals }: { intervals: readonly IntervalCoverage[] }) {
  const widest = Math.max(...intervals.map(({ meanWidth }) => meanWidth)) || 1;
  return (
    <Card
      id="ranges"
      title="Do its ranges hold?"
      note="Each prediction comes with a range, which is wider where the model is less sure."
    >
      <ul class="ranges">
        {intervals.map(({ coverage, covered, meanWidth }) => (
          <li key={coverage}>
            <p>
              The <strong>{formatShare(coverage, 0)} range</strong> held the answer for{' '}
              <strong>{formatShare(covered, 0)}</strong> of rows.
            </p>
            <span class="range-bar" style={{ width: `${(100 * meanWidth) / widest}%` }} />
            <p class="note">{formatScore(meanWidth)} wide on average</p>
          </li>
        ))}
      </ul>
    </Card>
  );
}
