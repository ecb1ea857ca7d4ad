import { SparklesIcon } from 'lucide-preact';
import { plural } from '../../format';
import type { Settings } from '../../recipe';
import { goTo } from '../../state/app';
import * as data from '../../state/data';
import { job, train } from '../../state/training';
import { onSingleClick } from '../common/controls';
import { Card, Heading } from '../common/layout';
import { Notice } from '../common/Notice';
import { Advanced } from './Advanced';
import { Progress } from './Progress';

const EFFORTS: [Settings['effort'], string, string][] = [
  ['quick', 'Quick', 'A first look, from two or three kinds of model.'],
  ['balanced', 'Balanced', 'Right for most tables. About six times the work.'],
  ['best', 'Best', 'Tries up to twenty models. It can take many minutes.'],
];

export function TrainScreen() {
  const [running, found] = [job.value, data.inspection.value];
  const label = running ? running.run.label : data.choices.value.label;
  const fileName = running?.run.fileName ?? data.table.value?.file.name;
  const { rows, columns } = (running ? running.run.origin?.inspection : found) ?? {};
  const size =
    columns &&
    `${plural(rows ?? 0, 'row')} · ${plural(columns.filter(({ used }) => used).length, 'column')} to learn from`;
  return (
    <div class="narrow stack">
      <Heading
        title={label === undefined ? 'Train a model' : `Learn to predict ${label}`}
        note={[fileName, size].filter(Boolean).join(' · ')}
      />
      {running ? <Progress job={running} /> : <Ready />}
    </div>
  );
}

function Ready() {
  const { effort } = data.settings.value;
  const back = (
    <button class="button" onClick={() => goTo('data')}>
      Go to Data
    </button>
  );
  return (
    <>
      {data.isInspected.value && !data.canTrain.value && (
        <Notice tone="warning" title="The data is not ready" actions={back} />
      )}
      <Card
        id="effort"
        title="How hard should it try?"
        note="It trains several kinds of model, tests each on rows it has not seen, and mixes the best."
      >
        <div class="efforts" role="radiogroup" aria-labelledby="effort-title">
          {EFFORTS.map(([value, name, help]) => (
            <label key={value} class="effort">
              <input
                type="radio"
                name="effort"
                value={value}
                checked={value === effort}
                onChange={() => data.changeSettings({ effort: value })}
              />
              <strong>{name}</strong>
              <span class="note">{help}</span>
            </label>
          ))}
        </div>
        <div class="actions">
          <button
            class="button primary large"
            disabled={!data.canTrain.value}
            onClick={onSingleClick(train)}
          >
            <SparklesIcon size={16} /> Train
          </button>
          <span class="note">You can stop at any time. Earlier models stay under Saved.</span>
        </div>
      </Card>
      <Advanced />
    </>
  );
}
