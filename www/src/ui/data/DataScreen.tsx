import { ArrowRightIcon } from 'lucide-preact';
import type { Inspection } from 'wasmboost';
import { plural, spell } from '../../format';
import { goTo, waiting } from '../../state/app';
import * as data from '../../state/data';
import { openFile } from '../../state/opening';
import { FileButton } from '../common/controls';
import { Card, Heading, Scroller } from '../common/layout';
import { Notice } from '../common/Notice';
import { ReadingControl, Unread } from '../common/ReadingControl';
import { ColumnsCard } from './ColumnsCard';
import { controlFor, ReadingCard } from './ReadingCard';
import { TargetCard } from './TargetCard';

const PREVIEW_ROWS = 8;
const PREVIEW_COLUMNS = 60;

export function DataScreen() {
  const [table, found, trouble] = [data.table.value, data.inspection.value, data.trouble.value];
  if (!table) return null;
  const sheets = data.sheets.value;
  const option = table.reader === 'xlsx' ? 'sheet' : 'path';
  const actions = (
    <>
      {table.reading[option] !== undefined && (
        <ReadingControl
          option={option}
          names={sheets}
          table={table}
          onChange={data.changeReading}
        />
      )}
      <FileButton onFile={openFile}>Another file</FileButton>
    </>
  );
  const again = (
    <button class="button" onClick={data.inspectAgain}>
      Read it again
    </button>
  );
  const next = (
    <button class="button primary" disabled={!data.canTrain.value} onClick={() => goTo('train')}>
      Continue <ArrowRightIcon size={16} />
    </button>
  );
  return (
    <>
      <Heading
        title={table.file.name}
        note={found && `${plural(found.rows, 'row')} · ${plural(found.columns.length, 'column')}`}
        actions={actions}
      />
      {trouble && (
        <Unread
          title="It cannot be read like this"
          problem={trouble}
          table={table}
          control={controlFor(trouble, table)}
        />
      )}
      {!data.isInspected.value && !waiting.value && (
        <Notice tone="info" title="Your last change has not been applied" actions={again} />
      )}
      {found && <TargetCard columns={found.columns}>{next}</TargetCard>}
      <ReadingCard key={table.file} table={table} found={found} />
      {found && <ColumnsCard columns={found.columns} />}
      {found && <Preview found={found} />}
    </>
  );
}

function Preview({ found }: { found: Inspection }) {
  const columns = found.columns.slice(0, PREVIEW_COLUMNS);
  const align = (type: string) => (type === 'number' ? 'numeric' : undefined);
  const part =
    columns.length < found.columns.length ? `, in the first ${columns.length} columns` : '';
  return (
    <Card id="preview" title="First rows" note={`As they are read${part}.`}>
      <Scroller label="The first rows">
        <table class="rows">
          <thead>
            <tr>
              {columns.map(({ name, type }) => (
                <th key={name} scope="col" class={align(type)}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {found.preview.slice(0, PREVIEW_ROWS).map((row, at) => (
              <tr key={at}>
                {columns.map(({ name, type }) => (
                  <td key={name} class={align(type)}>
                    {spell(row[name], type) || <span class="muted">–</span>}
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
