import { ArrowRightIcon, FileTextIcon } from 'lucide-preact';
import { quoted } from '../../format';
import { goTo } from '../../state/app';
import { choices, table } from '../../state/data';
import { examples, shown } from '../../state/model';
import { isUpToDate, job } from '../../state/training';
import { Notice } from '../common/Notice';
import { Dependence } from '../explore/Dependence';
import { Trees } from '../explore/Trees';
import { TryRow } from '../explore/TryRow';
import { Report, ReportHeading } from './Report';
import { saveReport } from './save-report';
import { TestCard } from './TestCard';

export function ResultsScreen() {
  if (!shown.value) return null;
  const { model, run } = shown.value;
  const actions = (
    <>
      <button class="button" onClick={saveReport}>
        <FileTextIcon size={16} /> Save report
      </button>
      <button class="button primary" onClick={() => goTo('use')}>
        Use this model <ArrowRightIcon size={16} />
      </button>
    </>
  );
  return (
    <div class="stack" key={model}>
      <ReportHeading shown={shown.value} actions={actions} />
      {run.origin && table.value && !isUpToDate.value && <EarlierModel />}
      <Report shown={shown.value} />
      <TryRow model={model} />
      {examples.value.length > 1 && <Dependence model={model} rows={examples.value} />}
      {model.treeCount > 0 && <Trees model={model} />}
      <TestCard model={model} />
    </div>
  );
}

function EarlierModel() {
  const { label } = choices.value;
  const now = label === undefined ? '' : `${quoted(label)} in `;
  const button = (
    <button
      class="button"
      onClick={() => goTo(job.value || label !== undefined ? 'train' : 'data')}
    >
      {job.value ? 'Watch it train' : 'Go on with that'}
    </button>
  );
  return (
    <Notice tone="info" title="This is your earlier model" actions={button}>
      It does not reflect what you have chosen since for {now}
      {table.value?.file.name}.
    </Notice>
  );
}
