import { DownloadIcon, FileUpIcon } from 'lucide-preact';
import type { Finding } from 'wasmboost';
import { plural, nameAfter } from '../../format';
import { plainly } from '../../problems';
import type { TableFile } from '../../recipe';
import { openFile } from '../../state/opening';
import { scoreAgain, scoring, stopScoring, wantsReasons } from '../../state/scoring';
import type { Scoring } from '../../state/scoring';
import { Check, FileButton } from '../common/controls';
import { download } from '../common/download';
import { Card } from '../common/layout';
import { Notice } from '../common/Notice';
import {
  advisedControl,
  AllReadingControls,
  hasReadingOptions,
  ReadingControl,
  Unread,
} from '../common/ReadingControl';

const NAMES_SHOWN = 10;

export function ScoreCard() {
  const now = scoring.value;
  function chooseReasons(isWanted: boolean) {
    wantsReasons.value = isWanted;
    void scoreAgain();
  }
  return (
    <Card
      id="score"
      title="Score a file"
      note="Every row of the table keeps its cells as they were, and the predictions are added beside them."
    >
      <div class={now ? 'actions' : 'drop-zone'}>
        {!now && <FileUpIcon size={24} strokeWidth={1.5} />}
        {!now && <strong>Drop a table anywhere</strong>}
        <FileButton isPrimary={!now} onFile={openFile}>
          {now ? 'Score another file' : 'Choose a file to score'}
        </FileButton>
      </div>
      <Check checked={wantsReasons.value} onChange={chooseReasons}>
        Add the three main reasons for each row. It takes longer.
      </Check>
      {now && <Outcome scoring={now} />}
    </Card>
  );
}

function Outcome({ scoring }: { scoring: Scoring }) {
  const { table, sheets, rows, problem } = scoring;
  const reading = { table, onChange: scoreAgain };
  return (
    <>
      {rows !== undefined && (
        <div class="scoring">
          <span class="clipped">
            Scoring {table.file.name}: {plural(rows, 'row')}
          </span>
          <button class="button small" onClick={stopScoring}>
            Stop
          </button>
          <progress aria-label="Scoring" />
        </div>
      )}
      {problem && (
        <Unread
          title={`${table.file.name} could not be scored`}
          problem={problem}
          table={table}
          control={advisedControl(problem, reading)}
        />
      )}
      <Result scoring={scoring} />
      {sheets.length > 1 && <ReadingControl option="sheet" names={sheets} {...reading} />}
      {hasReadingOptions(table) && (
        <details>
          <summary>Change how it is read</summary>
          <div class="options">
            <AllReadingControls {...reading} />
          </div>
        </details>
      )}
    </>
  );
}

function Result({ scoring: { table, result } }: { scoring: Scoring }) {
  if (!result) return null;
  const { rows, added, guarded, findings, file } = result;
  const names =
    added.slice(0, NAMES_SHOWN).join(', ') + (added.length > NAMES_SHOWN ? ' and more' : '');
  const ofLayout = findings.filter(({ column }) => column === undefined);
  const ofColumns = findings.filter(({ column }) => column !== undefined);
  const save = (
    <button
      class="button primary"
      onClick={() => download(file, nameAfter(table.file.name, 'scored.csv'))}
    >
      <DownloadIcon size={16} /> Download scored file
    </button>
  );
  return (
    <>
      <Notice
        tone="info"
        title={`Scored ${plural(rows, 'row')} of ${table.file.name}`}
        actions={save}
      >
        Added: {names}.
        {guarded > 0 &&
          ` ${plural(guarded, 'cell')} would run as a formula in a spreadsheet, and got an apostrophe in front.`}
      </Notice>
      <Notes title="How the file is read" findings={ofLayout} table={table} />
      <Notes title="How it differs from the training rows" findings={ofColumns} table={table} />
      {ofColumns.length === 0 && <h3>Nothing in it differs from the training rows.</h3>}
    </>
  );
}

function Notes(props: { title: string; findings: Finding[]; table: TableFile }) {
  const { title, findings, table } = props;
  if (findings.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <ul class="list notes">
        {findings.map((finding) => (
          <li key={finding.message}>
            <p>{plainly(finding, table.reader)}</p>
            {advisedControl(finding, { table, onChange: scoreAgain })}
          </li>
        ))}
      </ul>
    </>
  );
}
