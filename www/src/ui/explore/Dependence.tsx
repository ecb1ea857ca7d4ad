import { useEffect, useState } from 'preact/hooks';
import type { Cell, Feature, Model } from 'wasmboost';
import type { Row } from '../../examples';
import { formatNumber, formatShare, plural, quoted, spell } from '../../format';
import { plainly, problemOf } from '../../problems';
import { rankedFeatures } from '../../state/model';
import { QUIET } from '../../state/row';
import { Bars } from '../common/Bars';
import { Chart } from '../common/Chart';
import { Select } from '../common/controls';
import { Card } from '../common/layout';
import { inTurn } from '../common/turns';
import { hasOutputPerClass, outputOptions } from './outputs';

const [CATEGORIES, STEPS] = [10, 20];

type Curve = { value: Cell; means: Float32Array }[];

const isNamed = ({ type }: Feature) => type === 'category' || type === 'boolean';

function curveOf(model: Model, rows: Row[], feature: Feature): Curve | string {
  const grid = isNamed(feature) ? CATEGORIES : STEPS;
  try {
    const { values, mean } = model.partialDependence(rows, feature.name, { ...QUIET, grid });
    return values.map((value, at) => ({ value, means: mean.subarray(at * model.outputs) }));
  } catch (thrown) {
    return plainly(problemOf(thrown));
  }
}

export function Dependence({ model, rows }: { model: Model; rows: Row[] }) {
  const features = rankedFeatures.value.filter(({ type }) => type !== 'text');
  const [feature, setFeature] = useState(features[0]);
  const [output, setOutput] = useState(0);
  const [found, setFound] = useState<{ feature: Feature; curve: Curve | string }>();
  useEffect(
    () => feature && inTurn(() => setFound({ feature, curve: curveOf(model, rows, feature) })),
    [model, rows, feature],
  );
  if (!feature) return null;

  const { classes, positiveClass, threshold, outputs } = model;
  const isShare = threshold !== undefined || hasOutputPerClass(model);
  const subject = isShare
    ? `Probability of ${quoted(positiveClass ?? classes[output])}`
    : 'Prediction';
  const isFlipped = isShare && positiveClass === classes[0];
  const meanOf = (means: Float32Array) =>
    isFlipped ? 1 - (means[0] ?? NaN) : (means[output] ?? NaN);
  const actions = (
    <>
      <Select
        label="Column"
        value={feature}
        options={features.map((it) => [it, it.name] as const)}
        onChange={setFeature}
      />
      {outputs > 1 && (
        <Select label="For" value={output} options={outputOptions(model)} onChange={setOutput} />
      )}
    </>
  );
  return (
    <Card
      id="dependence"
      title="How one column moves it"
      note={`${subject}, on average, when ${plural(rows.length, 'row')} are all given the same value.`}
      actions={actions}
    >
      {typeof found?.curve === 'object' ? (
        <CurveView
          feature={found.feature}
          points={found.curve.map(({ value, means }) => ({ value, mean: meanOf(means) }))}
          isShare={isShare}
        />
      ) : (
        <p class={found ? 'empty' : 'empty pending'}>{found?.curve ?? 'Working…'}</p>
      )}
    </Card>
  );
}

interface CurveProps {
  feature: Feature;
  points: { value: Cell; mean: number }[];
  isShare: boolean;
}

function CurveView({ feature, points, isShare }: CurveProps) {
  const { name, type } = feature;
  const format = (mean: number) => (isShare ? formatShare(mean) : formatNumber(mean));
  const bars = points.map(({ value, mean }) => ({
    name: spell(value, type),
    value: mean,
    text: format(mean),
  }));
  if (points.length === 0) return <p class="empty">These rows have no value in that column.</p>;
  if (isNamed(feature))
    return (
      <Bars
        bars={bars.sort((a, b) => b.value - a.value)}
        isSigned={bars.some(({ value }) => value < 0)}
      />
    );
  const label = `By ${name}: ${bars.map((it) => `${it.text} at ${it.name}`).join('; ')}.`;
  const place = { x: 'value', y: 'mean' };
  return (
    <Chart
      label={label}
      inputs={[label]}
      draw={(Plot, width) => ({
        x: { type: type === 'date' ? 'utc' : 'linear' },
        y: { nice: 5 },
        marks: [
          Plot.leftAxis('', isShare ? { tickFormat: Plot.percent } : {}),
          Plot.bottomAxis(name, {
            ticks: Math.min(width / (type === 'number' ? 70 : 130), 8),
            ...(type !== 'number' && { tickFormat: (at: number) => spell(Number(at), type) }),
          }),
          Plot.line(points, { ...place, stroke: 'var(--series-1)', strokeWidth: 2 }),
          Plot.dot(points, { ...place, r: 3, fill: 'var(--series-1)' }),
        ],
      })}
    />
  );
}
