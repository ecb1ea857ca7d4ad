import { useRef } from 'preact/hooks';
import type { Inspection } from 'wasmboost';
import { isDoubt, plainly } from '../../problems';
import type { Problem } from '../../problems';
import type { TableFile } from '../../recipe';
import * as data from '../../state/data';
import { Card } from '../common/layout';
import { advisedControl, AllReadingControls } from '../common/ReadingControl';
import { TypeSelect } from './ColumnsCard';

const NOTES_SHOWN = 40;

/** What overrules a note, or mends a failure. */
export function controlFor(problem: Problem, table: TableFile) {
  const found = data.inspection.value;
  const column = found?.columns.find(({ name }) => name === problem.column);
  const control = advisedControl(problem, {
    table,
    layout: found?.layout,
    onChange: data.changeReading,
  });
  if (control || problem.column === undefined) return control;
  if (column?.role !== 'unused' || data.trouble.value) {
    return <TypeSelect name={problem.column} found={column?.type} hasLabel />;
  }
  return (
    problem.advice?.option === 'features' && (
      <button class="button" onClick={() => data.chooseUse(column, true)}>
        Use it anyway
      </button>
    )
  );
}

export function ReadingCard({ table, found }: { table: TableFile; found?: Inspection }) {
  const notes = [...(found?.notes ?? [])].sort((a, b) => +isDoubt(b) - +isDoubt(a));
  const note =
    notes.length > 0 ? 'What was mended, assumed or left out.' : 'Nothing needed mending.';
  // Once open, it stays so: the control that the visitor has just used must not vanish.
  const isOpen = useRef(false);
  const isAsking = data.trouble.value !== undefined && isDoubt(data.trouble.value);
  isOpen.current ||=
    (!found && !isAsking) ||
    Object.keys(table.reading).some((option) => option !== 'sheet' && option !== 'path');
  return (
    <Card id="reading" title="How the file is read" note={found && note}>
      <ul class="list notes">
        {notes.slice(0, NOTES_SHOWN).map((it) => (
          <li key={it.message} class={isDoubt(it) ? 'doubt' : undefined}>
            <p>
              {isDoubt(it) && <strong>Is this right? </strong>}
              {plainly(it, table.reader)}
            </p>
            {controlFor(it, table)}
          </li>
        ))}
        {notes.length > NOTES_SHOWN && (
          <li class="muted">And {notes.length - NOTES_SHOWN} more.</li>
        )}
      </ul>
      <details open={isOpen.current}>
        <summary>Change how it is read</summary>
        <div class="options">
          <AllReadingControls table={table} layout={found?.layout} onChange={data.changeReading} />
          <MissingWords />
        </div>
      </details>
    </Card>
  );
}

function MissingWords() {
  const take = (text: string) =>
    data.choose({
      missing: text
        .split(';')
        .map((it) => it.trim())
        .filter(Boolean),
    });
  return (
    <label class="field">
      <span>Also means “no value”</span>
      <input
        type="text"
        placeholder="-999; refused"
        defaultValue={data.choices.value.missing.join('; ')}
        onChange={(event) => take(event.currentTarget.value)}
      />
    </label>
  );
}
