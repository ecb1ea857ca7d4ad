import { useState } from 'preact/hooks';
import type { Model } from 'wasmboost';
import { examplesOf } from '../../examples';
import { kindOf } from '../../files';
import { isAbort, problemOf } from '../../problems';
import type { Problem } from '../../problems';
import { withoutBlanks } from '../../recipe';
import type { Reading, TableFile } from '../../recipe';
import { attempt } from '../../state/app';
import { knownReading, report, testOn } from '../../state/model';
import { FileButton, Select } from '../common/controls';
import { Card } from '../common/layout';
import { advisedControl, Unread } from '../common/ReadingControl';

const FAILED = 'The model could not be tested on that file';

/** A file that waits for the visitor to name its column of answers, or to mend its problem. */
interface Question {
  table: TableFile;
  label?: string;
  names?: string[];
  problem?: Problem;
}

export function TestCard({ model }: { model: Model }) {
  const [asked, setAsked] = useState<Question>();

  async function test(table: TableFile, label?: string) {
    try {
      const rows = await examplesOf(table);
      const names = Object.keys(rows[0] ?? {});
      label ??= names.find((name) => name === model.labelNames[0]);
      if (label === undefined) return setAsked({ table, names });
      await testOn(table, label, rows);
      setAsked(undefined);
      document.querySelector('h1')?.focus();
    } catch (thrown) {
      if (!isAbort(thrown)) setAsked({ table, label, problem: problemOf(thrown) });
    }
  }
  const take = (file: File) =>
    attempt(FAILED, async () => {
      const reader = await kindOf(file);
      if (reader === 'model') throw new Error('It is a model. Choose a table with the answers.');
      await test({ file, reader, reading: knownReading(file, reader) });
    });

  const note = report.value
    ? 'Choose newer rows that have the answers, and the scores above will be theirs.'
    : 'This model came without scores. Choose rows that have the answers, and that it did not learn from.';
  return (
    <Card
      id="test"
      title="Test it on another file"
      note={note}
      actions={<FileButton onFile={take}>Choose a test file</FileButton>}
    >
      {asked && <Asking question={asked} onAnswer={test} />}
    </Card>
  );
}

function Asking(props: { question: Question; onAnswer(table: TableFile, label?: string): void }) {
  const { table, label, names = [], problem } = props.question;
  const onChange = (changes: Reading) =>
    props.onAnswer({ ...table, reading: withoutBlanks({ ...table.reading, ...changes }) }, label);
  if (problem) {
    return (
      <Unread
        title={FAILED}
        problem={problem}
        table={table}
        control={advisedControl(problem, { table, onChange })}
      />
    );
  }
  return (
    <div class="options">
      <Select<string | undefined>
        label="The answers are in"
        value={undefined}
        options={[[undefined, 'Choose…'], ...names.map((name) => [name, name] as const)]}
        onChange={(chosen) => props.onAnswer(table, chosen)}
      />
    </div>
  );
}
