// Where a model of two classes draws the line, and what follows from that.
import { useMemo } from 'preact/hooks';
import type { Report } from 'wasmboost';
import { formatCount, formatShare, plural, quoted } from '../../format';
import { chooseThreshold, chosenThreshold, keepThreshold } from '../../state/model';
import type { Shown } from '../../state/model';
import { isUpToDate, job, trainAgainWith } from '../../state/training';
import { Card } from '../common/layout';
import { OnScreen } from '../common/paper';
import { Roc } from './charts';
import { Confusion } from './Confusion';

const PERCENTS = Array.from({ length: 99 }, (_, at) => (at + 1) / 100);

/** Rows of the class that is looked for, and of the other, by whether they are flagged. */
interface Outcome {
  caught: number;
  missed: number;
  falseAlarms: number;
  passed: number;
}

/** The thresholds that the report knows the outcome of. */
function outcomesOf({ roc = [], classes, confusion, threshold, positiveClass }: Report) {
  const outcomes = new Map<number, Outcome>();
  const at = classes?.findIndex((it) => it.class === positiveClass) ?? -1;
  if (!confusion || threshold === undefined || at < 0) return outcomes;
  const count = (actual: number, chosen: number) => confusion[actual]?.[chosen] ?? 0;
  const own = {
    caught: count(at, at),
    missed: count(at, 1 - at),
    falseAlarms: count(1 - at, at),
    passed: count(1 - at, 1 - at),
  };
  const [sought, others] = [own.caught + own.missed, own.falseAlarms + own.passed];
  for (const point of roc.filter((it) => it.threshold > 0 && it.threshold < 1)) {
    const caught = Math.round(point.truePositiveRate * sought) || 0;
    const falseAlarms = Math.round(point.falsePositiveRate * others) || 0;
    outcomes.set(point.threshold, {
      caught,
      missed: sought - caught,
      falseAlarms,
      passed: others - falseAlarms,
    });
  }
  return outcomes.set(threshold, own);
}

const formatThreshold = (value: number) => `${Number((100 * value).toPrecision(3))}%`;

export function Threshold({ shown: { model }, report }: { shown: Shown; report?: Report }) {
  const outcomes = useMemo(() => report && outcomesOf(report), [report]);
  const threshold = chosenThreshold.value ?? model.threshold ?? 0.5;
  const offered = outcomes && outcomes.size > 1 ? outcomes.keys() : PERCENTS;
  const stops = [...new Set([...offered, threshold, model.threshold ?? threshold])].sort(
    (a, b) => a - b,
  );
  const outcome = outcomes?.get(threshold);
  const sought = model.positiveClass ?? '';
  const other = model.classes.find((it) => it !== sought) ?? '';
  const turn = isUpToDate.value && !job.value && (
    <button class="button small" onClick={() => trainAgainWith({ positiveClass: String(other) })}>
      Train to look for {quoted(other)} instead
    </button>
  );
  return (
    <>
      <Card
        id="threshold"
        title={`Finding ${quoted(sought)}`}
        note="Lower catches more, with more false alarms. The model keeps your choice."
      >
        <label class="threshold">
          <span>
            Say {quoted(sought)} above a probability of{' '}
            <strong>{formatThreshold(threshold)}</strong>
          </span>
          <OnScreen>
            <input
              type="range"
              max={stops.length - 1}
              value={stops.indexOf(threshold)}
              aria-valuetext={formatThreshold(threshold)}
              onInput={(event) =>
                chooseThreshold(stops[event.currentTarget.valueAsNumber] ?? threshold)
              }
              onChange={keepThreshold}
            />
          </OnScreen>
        </label>
        {outcome && (
          <>
            <p aria-live="polite">{describe(outcome, quoted(sought))}</p>
            <Confusion
              classes={[sought, other]}
              counts={[
                [outcome.caught, outcome.missed],
                [outcome.falseAlarms, outcome.passed],
              ]}
            />
          </>
        )}
        <OnScreen>{turn && <div class="actions">{turn}</div>}</OnScreen>
      </Card>
      {report?.roc && report.roc.length > 1 && (
        <Roc
          points={report.roc}
          chosen={
            outcome && [
              outcome.falseAlarms / (outcome.falseAlarms + outcome.passed),
              outcome.caught / (outcome.caught + outcome.missed),
            ]
          }
        />
      )}
    </>
  );
}

function describe({ caught, missed, falseAlarms }: Outcome, sought: string): string {
  const [all, flagged] = [caught + missed, caught + falseAlarms];
  if (all === 0) return `No tested row is ${sought}, so nothing shows how well it finds them.`;
  const finds = `It catches ${formatCount(caught)} of the ${formatCount(all)} that are ${sought} (${formatShare(caught / all, 0)})`;
  if (flagged === 0) return `${finds}, and flags no row at all.`;
  return `${finds}, with ${plural(falseAlarms, 'false alarm')}: ${formatShare(caught / flagged, 0)} of its flags are right.`;
}
