import { ArrowRightIcon, FileUpIcon, LockIcon } from 'lucide-preact';
import { SAMPLES } from '../../samples';
import type { Sample } from '../../samples';
import { openFile, trainSample } from '../../state/opening';
import { saved } from '../../state/saved';
import { job } from '../../state/training';
import { FileButton } from '../common/controls';
import { Card } from '../common/layout';
import { RunList } from '../saved/RunList';

const RECENT_RUNS = 3;

export function StartScreen() {
  const runs = saved.value?.runs ?? [];
  return (
    <>
      <div class="welcome">
        <div>
          <h1 tabIndex={-1}>Drop a file, pick a column, get the best model</h1>
          <p class="lead">
            It reads your table as it is, trains gradient-boosted trees right in this tab, and tells
            you honestly how good they are and why.
          </p>
          <p class="privacy">
            <LockIcon size={14} /> Nothing is uploaded. Your data stays on this device.
          </p>
        </div>
        <div class="drop-zone">
          <FileUpIcon size={28} strokeWidth={1.5} />
          <strong>Drop a table anywhere</strong>
          <p class="note">
            CSV, Excel, JSON or Parquet.
            <br />
            Or a model from XGBoost, LightGBM or CatBoost.
          </p>
          <div class="actions">
            <FileButton isPrimary onFile={openFile}>
              Choose a file
            </FileButton>
          </div>
        </div>
      </div>
      {runs.length > 0 && (
        <Card id="recent" title="Go on where you left off">
          <RunList runs={runs.slice(0, RECENT_RUNS)} />
        </Card>
      )}
      <section aria-labelledby="samples">
        <h2 id="samples">Or train a sample with one click</h2>
        <ul class="samples">
          {SAMPLES.map((sample) => (
            <li key={sample.id}>
              <SampleButton sample={sample} />
            </li>
          ))}
        </ul>
        <Credits />
      </section>
    </>
  );
}

function SampleButton({ sample }: { sample: Sample }) {
  return (
    <button class="sample" disabled={job.value !== undefined} onClick={() => trainSample(sample)}>
      <span class="eyebrow">{sample.kind}</span>
      <strong>{sample.title}</strong>
      <span class="muted">{sample.question}</span>
      <span class="sample-foot">
        {sample.size} <ArrowRightIcon size={16} />
      </span>
    </button>
  );
}

function Credits() {
  return (
    <p class="note credits">
      {SAMPLES.map(
        ({ title, credit }) =>
          credit && (
            <span key={title}>
              {title}:{' '}
              <a href={credit.url} rel="noreferrer">
                {credit.text}
              </a>{' '}
              ({credit.licence}).{' '}
            </span>
          ),
      )}
      All three by way of vega-datasets. This page’s software has{' '}
      <a href="licenses.txt">its own licences</a>.
    </p>
  );
}
