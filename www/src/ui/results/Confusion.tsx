import type { ClassScore, Label } from 'wasmboost';
import { formatCount, formatShare } from '../../format';
import { Card, Scroller } from '../common/layout';

/** With more, a table of every pair says less than the list of classes. */
const MOST_CLASSES = 20;
const DEEPEST_TINT = 38;

export type Counts = readonly (readonly number[])[];

export function Confusion({ classes, counts }: { classes: readonly Label[]; counts: Counts }) {
  if (classes.length > MOST_CLASSES)
    return <p class="empty">There are too many classes to show each pair.</p>;
  return (
    <Scroller label="Actual classes against predicted ones">
      <table class="confusion" style={{ '--classes': classes.length }}>
        <thead>
          <tr>
            <td />
            {classes.map((name, at) => (
              <th key={at} scope="col">
                <span class="note">Called</span> {String(name)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {counts.map((row, actual) => {
            const total = row.reduce((sum, count) => sum + count, 0) || 1;
            return (
              <tr key={actual}>
                <th scope="row">
                  <span class="note">Really</span> {String(classes[actual])}
                </th>
                {row.map((count, chosen) => {
                  const colour = `var(--series-${actual === chosen ? 1 : 2})`;
                  const tint = DEEPEST_TINT * Math.sqrt(count / total);
                  return (
                    <td
                      key={chosen}
                      style={{
                        background: `color-mix(in srgb, ${colour} ${tint}%, var(--sunken))`,
                      }}
                    >
                      {formatCount(count)}
                    </td>
                  );
                })}
              </tr>
            );
          })}
        </tbody>
      </table>
    </Scroller>
  );
}

export function Classes({ classes }: { classes: readonly ClassScore[] }) {
  return (
    <Card
      id="classes"
      title="Class by class"
      note="How many of each it finds, and how often it is right when it names one."
    >
      <Scroller label="Scores by class">
        <table class="rows">
          <thead>
            <tr>
              <th scope="col">Class</th>
              {['Rows', 'Found', 'Right'].map((name) => (
                <th key={name} scope="col" class="numeric">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {classes.map((it, at) => (
              <tr key={at}>
                <th scope="row">{String(it.class)}</th>
                <td class="numeric">{formatCount(it.rows)}</td>
                <td class="numeric">{formatShare(it.recall)}</td>
                <td class="numeric">{formatShare(it.precision)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </Card>
  );
}
