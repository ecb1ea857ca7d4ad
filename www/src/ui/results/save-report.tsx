// The report as one page that needs no script, font or network. It is built as elements and then
// serialised, so nothing from a file can become markup.
import { render } from 'preact';
import { formatCount, nameAfter } from '../../format';
import { plainly } from '../../problems';
import { attempt } from '../../state/app';
import { shown } from '../../state/model';
import type { Origin } from '../../storage/runs';
import styles from '../../styles/index.css?inline';
import { download } from '../common/download';
import { Card, Scroller } from '../common/layout';
import { Paper } from '../common/paper';
import { TYPE_NAMES } from '../data/ColumnsCard';
import { Report, ReportHeading } from './Report';

const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

export function saveReport(): Promise<void> {
  return attempt('The report could not be saved', async () => {
    const plot = await import('../common/plot');
    if (!shown.value) return;
    const { label, fileName, origin } = shown.value.run;
    const page = document.implementation.createHTMLDocument();
    const head = (
      <>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`Report on ${label ?? fileName}`}</title>
        <style>{styles}</style>
      </>
    );
    const body = (
      <Paper.Provider value={{ plot }}>
        <main>
          <ReportHeading shown={shown.value} />
          <Report shown={shown.value} />
          {origin && <Data origin={origin} />}
          <p class="note">Made with wasmboost.</p>
        </main>
      </Paper.Provider>
    );
    page.documentElement.lang = 'en';
    render(head, page.head);
    render(body, page.body);
    for (const details of page.querySelectorAll('details')) details.open = true;
    const html = `<!doctype html>\n${page.documentElement.outerHTML}`;
    render(null, page.body);
    download(new Blob([html], { type: 'text/html' }), nameAfter(fileName, 'report.html'));
  });
}

function Data({ origin: { inspection, recipe } }: { origin: Origin }) {
  const uses = { feature: 'Learned from', label: 'Predicted' } as Record<string, string>;
  return (
    <Card id="data" title="The data" note="How the file was read.">
      <ul class="list">
        {inspection.notes.map((note) => (
          <li key={note.message}>{plainly(note, recipe.reader)}</li>
        ))}
      </ul>
      <Scroller label="Columns">
        <table class="rows">
          <thead>
            <tr>
              <th scope="col">Column</th>
              <th scope="col">Type</th>
              <th scope="col">Use</th>
              <th scope="col" class="numeric">
                Different
              </th>
              <th scope="col" class="numeric">
                Empty
              </th>
            </tr>
          </thead>
          <tbody>
            {inspection.columns.map(({ name, type, role, distinct, missing }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>{TYPE_NAMES[type]}</td>
                <td>
                  {name === recipe.choices.groupBy ? 'Kept together' : (uses[role] ?? 'Left out')}
                </td>
                <td class="numeric">{formatCount(distinct)}</td>
                <td class="numeric">{formatCount(missing)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </Card>
  );
}
