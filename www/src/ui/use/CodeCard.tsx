import { CheckIcon, CopyIcon, DownloadIcon } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { command } from '../../code/command';
import { javascript } from '../../code/javascript';
import { python } from '../../code/python';
import { fileIdOf } from '../../recipe';
import { announcement, attempt } from '../../state/app';
import { table } from '../../state/data';
import { chosenThreshold } from '../../state/model';
import type { Shown } from '../../state/model';
import { scoring } from '../../state/scoring';
import { download } from '../common/download';
import { Card, Scroller } from '../common/layout';

const CONFIRM_MS = 2000;
/** Colouring the names of thousands of columns would stall the page. */
const LONGEST_COLOURED = 10_000;

/** Splits code into plain text, and the strings and comments between. */
const TOKENS = /("(?:[^"\\\n]|\\.)*"|'[^']*'|^(?:\/\/|#) .*)/m;

function snippetsFor({ model, run }: Shown, modelName: string) {
  const [recipe, threshold, scored] = [
    run.origin?.recipe,
    chosenThreshold.value,
    scoring.value?.table,
  ];
  const trains = run.wasStopped
    ? 'Trains to the end. You stopped this run early, so its model will differ.'
    : 'Trains this very model again, byte for byte.';
  const fileName = scored?.file.name ?? recipe?.fileName ?? 'rows.csv';
  const reading = scored?.reading ?? recipe?.reading ?? {};
  const inPython = {
    name: 'Python',
    note: 'Scores a file with the downloaded model in XGBoost, and gives this page’s predictions.',
    code: python(model, { modelName, fileName, reading }, threshold),
  };
  if (!recipe) return [inPython] as const;
  return [
    { name: 'JavaScript', note: trains, code: javascript(recipe, threshold) },
    {
      name: 'Command line',
      note: `${trains} For a POSIX shell.`,
      code: command(recipe, threshold),
    },
    inPython,
  ] as const;
}

export function CodeCard({ shown, modelName }: { shown: Shown; modelName: string }) {
  const [chosen, setChosen] = useState<string>();
  const [copied, setCopied] = useState<string>();
  const snippets = snippetsFor(shown, modelName);
  const { name, note, code } = snippets.find((it) => it.name === chosen) ?? snippets[0];
  // A sample, or the file of a saved run, may be nowhere else.
  const open = table.value?.file;
  const file = open && fileIdOf(open) === shown.run.origin?.recipe.fileId ? open : undefined;

  const copy = () =>
    attempt('The code could not be copied', async () => {
      try {
        await navigator.clipboard.writeText(code);
      } catch {
        throw new Error(
          'The browser keeps its clipboard from this page. Select the code and copy it by hand.',
        );
      }
      setCopied(code);
      setTimeout(() => setCopied(undefined), CONFIRM_MS);
      announcement.value = `Copied the ${name}.`;
    });
  const actions = (
    <>
      <div class="segments" role="group" aria-label="Language">
        {snippets.map((it) => (
          <button key={it.name} aria-pressed={it.name === name} onClick={() => setChosen(it.name)}>
            {it.name}
          </button>
        ))}
      </div>
      {file && (
        <button class="button" onClick={() => download(file, file.name)}>
          <DownloadIcon size={16} /> Data file
        </button>
      )}
      <button class="button" onClick={copy}>
        {copied === code ? <CheckIcon size={16} /> : <CopyIcon size={16} />}
        {copied === code ? 'Copied' : 'Copy'}
      </button>
    </>
  );
  return (
    <Card id="code" title="The same in code" note={note} actions={actions}>
      <Scroller label={`${name} code`}>
        <pre>
          <code>
            {(code.length > LONGEST_COLOURED ? [code] : code.split(TOKENS)).map((text, at) =>
              at % 2 === 0 ? (
                text
              ) : (
                <span key={at} class={/^["']/.test(text) ? 'string' : 'muted'}>
                  {text}
                </span>
              ),
            )}
          </code>
        </pre>
      </Scroller>
    </Card>
  );
}
