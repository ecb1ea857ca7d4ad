import type { Estimate, MetricScore, Report } from 'wasmboost';
import { formatScore, formatShare, formatSkill, plural, quoted } from '../../format';
import { Card, Scroller } from '../common/layout';

interface Metric {
  name: string;
  meaning?: string;
  isShare?: boolean;
  /** Of two classes, it changes with the threshold, and so is shown beside that. */
  needsThreshold?: boolean;
}

const LOG_LOSS = { name: 'Log loss', meaning: 'How far off its probabilities are.' };
const CHOICE = { isShare: true, needsThreshold: true };

/** Those that have a meaning may be headlines, in this order. */
const METRICS: Record<string, Metric> = {
  mae: { name: 'Typical miss', meaning: 'The mean size of its errors.' },
  rmse: { name: 'RMSE', meaning: 'The same, with big misses weighing more.' },
  r2: {
    name: 'Variation explained',
    meaning: 'R²: the share of the spread that it accounts for.',
    isShare: true,
  },
  accuracy: { name: 'Accuracy', meaning: 'The share of rows that it gets right.', ...CHOICE },
  auc: { name: 'Ranking (AUC)', meaning: 'How well it sorts rows by class.' },
  aucpr: {
    name: 'Average precision',
    meaning: 'How often it is right when it raises a flag.',
    isShare: true,
  },
  logloss: LOG_LOSS,
  mlogloss: LOG_LOSS,
  brier: { name: 'Brier score' },
  'balanced-accuracy': { name: 'Balanced accuracy', ...CHOICE },
  precision: { name: 'Precision', ...CHOICE },
  recall: { name: 'Recall', ...CHOICE },
  f1: { name: 'F1', needsThreshold: true },
};
const HEADLINES = 3;

type Scored = Metric & { score: MetricScore };

function scoresOf({ metrics, threshold }: Report): Scored[] {
  const keys = new Set([...Object.keys(METRICS), ...Object.keys(metrics)]);
  return [...keys].flatMap((key) => {
    const [score, metric = { name: key }] = [metrics[key], METRICS[key]];
    const isShown =
      score && !Number.isNaN(score.value) && !(metric.needsThreshold && threshold !== undefined);
    return isShown ? [{ ...metric, score }] : [];
  });
}

const format = ({ isShare }: Metric, value: number) =>
  isShare ? formatShare(value) : formatScore(value);

const span = (metric: Metric, { low, high }: Estimate) =>
  Number.isNaN(low + high) ? 'anything' : `${format(metric, low)} to ${format(metric, high)}`;

function howTested({ rows, split }: Report, testedOn?: string): string {
  const count = plural(rows, 'row');
  if (testedOn !== undefined) return `Tested on ${count} of ${testedOn}.`;
  if (split.method === 'given') return `Tested on ${count} that it never saw.`;
  const order = split.by === undefined ? '' : ` and knew only earlier rows by ${quoted(split.by)}`;
  const groups =
    split.groupBy === undefined ? '' : ` Each ${quoted(split.groupBy)} was kept whole.`;
  return `Tested on ${count}, each by a model that had not seen it${order}.${groups}`;
}

function verdict({ metrics, metric }: Report): string | undefined {
  const { gain, skill } = metrics[metric] ?? {};
  if (!gain || skill === undefined || Number.isNaN(gain.low)) return undefined;
  if (gain.low <= 0) return 'It is not clearly better than always giving the same answer.';
  if (Number.isNaN(skill)) return 'It beats always giving the same answer, by more than luck.';
  return `It has ${formatSkill(skill)} less error than always giving the same answer, which is more than luck.`;
}

export function Scores({ report, testedOn }: { report: Report; testedOn?: string }) {
  const scores = scoresOf(report);
  const summary = verdict(report);
  const known = scores.filter(({ meaning }) => meaning);
  const headlines = (known.length > 0 ? known : scores).slice(0, HEADLINES);
  return (
    <Card id="scores" title="How good is it?" note={howTested(report, testedOn)}>
      {summary && <p class="verdict">{summary}</p>}
      <dl class="scores">
        {headlines.map((it) => (
          <div key={it.name}>
            <dt>{it.name}</dt>
            <dd>
              <span class="figure">{format(it, it.score.value)}</span>{' '}
              <span class="likely">likely {span(it, it.score)}</span>
            </dd>
            <Skill metric={it} />
            <dd class="note">{it.meaning}</dd>
          </div>
        ))}
      </dl>
      <details>
        <summary>All scores</summary>
        <AllScores scores={scores} />
        <p class="note">
          The guess is the best single answer that ignores every column. A likely range holds the
          true score 95 times in 100. Skill runs from 0% for the guess to 100% for a perfect model.
        </p>
      </details>
    </Card>
  );
}

/** Where the score and its likely range lie on the way from a guess to a perfect model. */
function Skill({ metric }: { metric: Scored }) {
  const { value, low, high, constant, skill } = metric.score;
  const perUnit = skill / (value - constant.value);
  const place = (score: number) =>
    Math.min(Math.max((score - constant.value) * perUnit, 0), 1) || 0;
  const ends = [place(low), place(high)];
  const style = { '--from': Math.min(...ends), '--to': Math.max(...ends), '--at': place(value) };
  return (
    <dd class="skill note">
      {!Number.isNaN(skill) && <span class="skill-track" style={style} />}
      <span>A guess: {format(metric, constant.value)}</span>
      {!Number.isNaN(skill) && <span>Perfect</span>}
    </dd>
  );
}

function AllScores({ scores }: { scores: Scored[] }) {
  return (
    <Scroller label="All scores">
      <table class="rows">
        <thead>
          <tr>
            <th scope="col">Score</th>
            {['Model', 'Likely range', 'Guess', 'Skill'].map((name) => (
              <th key={name} scope="col" class="numeric">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {scores.map((it) => (
            <tr key={it.name}>
              <th scope="row">{it.name}</th>
              <td class="numeric">{format(it, it.score.value)}</td>
              <td class="numeric">{span(it, it.score)}</td>
              <td class="numeric">{format(it, it.score.constant.value)}</td>
              <td class="numeric">{formatShare(it.score.skill, 0)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
