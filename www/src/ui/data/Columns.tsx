import { ArrowRightIcon } from 'lucide-preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { formatCount, plural, shorten } from '../../format';
import { goTo, lab } from '../../state/app';
import {
  canBeLabel,
  choices,
  choose,
  closeData,
  label,
  moveHeader,
  opening,
  plan,
  setLabel,
} from '../../state/data';
import { job } from '../../state/training';
import type { HeaderRow, Profile } from '../../types';
import { Select } from '../common/controls';
import { Card, Heading, Scroller } from '../common/layout';
import { Notice } from '../common/Notice';
import { useGradually } from '../common/turns';
import { useAnswer } from '../common/useAnswer';
import { ColumnRow } from './ColumnRow';

/** Thousands of columns at once would stall the page. */
const COLUMNS_AT_ONCE = 48;
const COLUMNS_A_FRAME = 12;
const STRAYS_LISTED = 5;

export function Columns({ profile }: { profile: Profile }) {
  const { fileName, rows, isComplete, columns } = profile;
  const [asked, setAsked] = useState(COLUMNS_AT_ONCE);
  const shown = useGradually(Math.min(asked, columns.length), COLUMNS_A_FRAME);
  // The button that opened the file is gone, and with it the focus.
  useLayoutEffect(() => document.querySelector('h1')?.focus(), []);
  const size = isComplete ? plural(rows, 'row') : `Preview of the first ${formatCount(rows)} rows`;
  const actions = (
    <>
      <button class="button" disabled={job.value !== undefined} onClick={closeData}>
        Other data
      </button>
      <button
        class="button primary"
        disabled={!plan.value || opening.value !== undefined}
        onClick={() => goTo('Train')}
      >
        Continue <ArrowRightIcon size={16} />
      </button>
    </>
  );
  return (
    <>
      <Heading
        title={fileName}
        note={`${size} · ${plural(columns.length, 'column')}`}
        actions={actions}
      />
      <fieldset class="stack" disabled={job.value !== undefined}>
        <LabelCard profile={profile} />
        <Leaks />
        <StrayWords />
        <Card
          id="columns"
          title="Columns"
          note="The model learns from those that are ticked."
          actions={<HeaderChooser profile={profile} />}
        >
          <div class="column-row column-head" aria-hidden="true">
            <span>Name</span>
            <span>Type</span>
            <span>Missing</span>
            <span>Values</span>
          </div>
          <ul>
            {choices.value.slice(0, shown).map((choice) => (
              <ColumnRow key={choice.column.name} choice={choice} rows={rows} />
            ))}
          </ul>
          {asked < columns.length && (
            <button class="button" onClick={() => setAsked(asked + COLUMNS_AT_ONCE)}>
              Show more columns ({formatCount(columns.length - asked)} left)
            </button>
          )}
        </Card>
      </fieldset>
      <FirstRows profile={profile} shown={shown} />
    </>
  );
}

function LabelCard({ profile }: { profile: Profile }) {
  const target = choices.value.find(({ column }) => column.name === label.value);
  const note =
    target?.type === 'number'
      ? 'It is a number, so the model will estimate its value. For numbered classes, set its type to Category.'
      : `The model will choose among its ${formatCount(target?.column.distinct ?? 0)} classes.`;
  const options = profile.columns.filter(canBeLabel).map(({ name }) => [name, name] as const);
  return (
    <Card
      id="label"
      title="What should the model predict?"
      note={note}
      actions={<Select label="Label" value={label.value} options={options} onChange={setLabel} />}
    />
  );
}

/** For a file whose title was taken for its header, or the other way round. */
function HeaderChooser({ profile: { layout, topRows } }: { profile: Profile }) {
  if (!('headerRow' in layout) || topRows.length === 0) return null;
  const rows = topRows.flatMap((text, at) =>
    text ? [[at, `Row ${at + 1}: ${text}`] as const] : [],
  );
  return (
    <Select<HeaderRow>
      label="Names are in"
      value={layout.headerRow}
      options={[...rows, [null, 'No row: all are data']]}
      onChange={moveHeader}
    />
  );
}

function Leaks() {
  const chosen = plan.value;
  const { value: leaks = [] } = useAnswer(
    async () => (chosen ? lab().findLeaks(chosen.label, chosen.features) : []),
    [chosen],
  );
  if (!chosen) {
    return (
      <Notice tone="warning" title="There is nothing to learn from">
        Tick at least one column besides the label.
      </Notice>
    );
  }
  if (leaks.length === 0) return null;
  const names = new Intl.ListFormat('en').format(leaks.map((name) => `“${name}”`));
  const [verb, pronoun] = leaks.length === 1 ? ['gives', 'it'] : ['give', 'them'];
  const leaveOut = () => leaks.forEach((name) => choose(name, { isUsed: false }));
  return (
    <Notice
      tone="warning"
      title={`${names} ${verb} the label away`}
      actions={
        <button class="button" onClick={leaveOut}>
          Leave {pronoun} out
        </button>
      }
    >
      One column alone predicts “{chosen.label.name}” almost perfectly. If it is only known after
      the fact, the scores will flatter the model.
    </Notice>
  );
}

function StrayWords() {
  const found = choices.value.flatMap(({ column: { name, strayWord }, isUsed, type }) =>
    strayWord && type === 'category' && (isUsed || name === label.value)
      ? [`“${shorten(name, 30)}” has “${shorten(strayWord, 30)}”`]
      : [],
  );
  if (found.length === 0) return null;
  return (
    <Notice tone="warning" title="Text among numbers">
      {new Intl.ListFormat('en').format(found.slice(0, STRAYS_LISTED))}. Such a column is read as
      categories, which have no order. If it holds amounts, empty its cells of text and open the
      file again.
    </Notice>
  );
}

function FirstRows({ profile, shown }: { profile: Profile; shown: number }) {
  const columns = profile.columns.slice(0, shown);
  const align = (at: number) => (columns[at]?.type === 'number' ? 'numeric' : undefined);
  return (
    <Card id="first-rows" title="First rows">
      <Scroller label="The first rows of the file">
        <table class="rows">
          <thead>
            <tr>
              {columns.map(({ name }, at) => (
                <th key={name} scope="col" class={align(at)}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {profile.head.map((cells, row) => (
              <tr key={row}>
                {cells.slice(0, shown).map((cell, at) => (
                  <td key={at} class={align(at)}>
                    {cell || <span class="muted">–</span>}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </Card>
  );
}
