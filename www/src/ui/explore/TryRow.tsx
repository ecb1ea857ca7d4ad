import { ShuffleIcon } from 'lucide-preact';
import { useId, useState } from 'preact/hooks';
import type { Model } from 'wasmboost';
import { formatCount, roundestMoment, spell } from '../../format';
import { plainly } from '../../problems';
import type { Reading } from '../../recipe';
import { attempt } from '../../state/app';
import { examples } from '../../state/model';
import { fields, settle, showNextExample, type } from '../../state/row';
import type { Field } from '../../state/row';
import { Card } from '../common/layout';
import { Prediction } from './Prediction';

const FIRST_FIELDS = 12;
const MORE_FIELDS = 60;
const SUGGESTIONS = 300;

const READINGS: Record<string, [string, Reading][]> = {
  dateOrder: [
    ['Day first', { dateOrder: 'dmy' }],
    ['Month first', { dateOrder: 'mdy' }],
  ],
  decimal: [
    ['Decimal point', { decimal: '.' }],
    ['Decimal comma', { decimal: ',' }],
  ],
};

const longDate = new Intl.DateTimeFormat('en-GB', { dateStyle: 'long', timeZone: 'UTC' });

export function TryRow({ model }: { model: Model }) {
  const [count, setCount] = useState(FIRST_FIELDS);
  const hidden = fields.value.length - count;
  const next = examples.value.length > 1 && (
    <button class="button" onClick={showNextExample}>
      <ShuffleIcon size={16} /> Another row
    </button>
  );
  return (
    <Card
      id="try"
      title="Try a row"
      note="Change a value, and see what the model makes of it. An empty field is a missing value."
      actions={next}
    >
      <div class="try">
        <Prediction model={model} />
        <div class="fields">
          {fields.value.slice(0, count).map((field) => (
            <FieldInput key={field.feature.name} field={field} />
          ))}
          {hidden > 0 && (
            <button class="button" onClick={() => setCount(count + MORE_FIELDS)}>
              Show {formatCount(Math.min(hidden, MORE_FIELDS))} more
            </button>
          )}
        </div>
      </div>
    </Card>
  );
}

/** What the visitor could not tell from their own text. */
function remark({ feature, text, read, problem }: Field): string | undefined {
  if (problem) return problem.advice ? 'This can be read in two ways.' : plainly(problem);
  if (read === undefined) return undefined;
  if (read === null) {
    return feature.type === 'category'
      ? 'Never seen in training.'
      : 'Not understood, so it counts as missing.';
  }
  if (read instanceof Date) {
    const moment = feature.offset === undefined ? roundestMoment(+read) : +read;
    const [, time] = spell(moment, 'date').split(' ');
    return `Read as ${longDate.format(moment)}${time ? `, ${time} UTC` : ''}.`;
  }
  const spelled = spell(read, feature.type);
  const isPlain =
    spelled === text.trim() || Math.fround(Number(text)) === Math.fround(Number(read));
  return isPlain ? undefined : `Read as ${spelled}.`;
}

function FieldInput({ field }: { field: Field }) {
  const id = useId();
  const { feature, text, problem } = field;
  const suggestions = feature.type === 'boolean' ? ['true', 'false'] : feature.categories;
  return (
    <div class="field">
      <label for={id}>{feature.name}</label>
      <input
        id={id}
        type="text"
        autocomplete="off"
        list={suggestions && `${id}-names`}
        placeholder="missing"
        value={text}
        aria-invalid={problem !== undefined}
        aria-describedby={`${id}-remark`}
        onInput={(event) => type(feature.name, event.currentTarget.value)}
      />
      {suggestions && (
        <datalist id={`${id}-names`}>
          {suggestions.slice(0, SUGGESTIONS).map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      )}
      <p id={`${id}-remark`} class={problem ? 'field-problem' : 'note'} aria-live="polite">
        {remark(field)}
      </p>
      <div class="actions">
        {READINGS[problem?.advice?.option ?? '']?.map(([name, reading]) => (
          <button
            key={name}
            class="button small"
            onClick={() => attempt('That could not be read', () => settle(field, reading))}
          >
            {name}
          </button>
        ))}
      </div>
    </div>
  );
}
