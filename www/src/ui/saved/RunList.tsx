import { DownloadIcon, Trash2Icon } from 'lucide-preact';
import { formatBytes, formatMoment, formatSkill, nameAfter } from '../../format';
import { attempt } from '../../state/app';
import { exportedModel, reopen } from '../../state/model';
import { deleteSaved, isInUse, itemsOf } from '../../state/saved';
import { job, resume } from '../../state/training';
import { trainingRowsOf } from '../../storage/first-release';
import type { Run } from '../../storage/runs';
import { onSingleClick } from '../common/controls';
import { download } from '../common/download';

export function RunList({ runs }: { runs: Run[] }) {
  return (
    <ul class="list runs">
      {runs.map((run) => (
        <RunItem key={run.id} run={run} />
      ))}
    </ul>
  );
}

function RunItem({ run }: { run: Run }) {
  const { label, fileName, startedAt, origin, modelBytes, skill = NaN, fileBytes = 0 } = run;
  const items = itemsOf(run);
  const isFinished = modelBytes !== undefined;
  const isHere = job.value?.run.id === run.id;
  const isRunning = isHere || (!isFinished && isInUse(run));
  const hasRows =
    run.fileId !== undefined || items.some(({ name }) => name === trainingRowsOf(run.id));
  const title = label === undefined ? fileName : `${label}, from ${fileName}`;
  const bytes = items.reduce((sum, item) => sum + (item.bytes ?? 0), (modelBytes ?? 0) + fileBytes);
  const state = isHere ? 'Training' : isRunning ? 'Training in another tab' : 'Not finished';
  const details = [
    skill > 0 && `${formatSkill(skill)} less error than a guess`,
    formatMoment(startedAt),
    origin && `${origin.recipe.settings.effort} effort`,
    run.wasStopped && 'stopped early',
    `${formatBytes(bytes)}${hasRows ? ' with its rows' : ''}`,
  ];
  const save = () =>
    attempt('The model could not be downloaded', async () => {
      download(new Blob([(await exportedModel(run)).save()]), nameAfter(fileName, 'model.ubj'));
    });
  return (
    <li>
      <div>
        <strong>{title}</strong> {!isFinished && <span class="badge">{state}</span>}
        <p class="note">{details.filter(Boolean).join(' · ')}</p>
      </div>
      <div class="actions" role="group" aria-label={title}>
        {isFinished && (
          <>
            <button class="button" onClick={() => reopen(run)}>
              Open
            </button>
            <button class="button icon" aria-label="Download" title="Download" onClick={save}>
              <DownloadIcon size={16} />
            </button>
          </>
        )}
        {!isFinished && !isRunning && hasRows && (
          <button class="button" disabled={job.value !== undefined} onClick={() => resume(run)}>
            Resume
          </button>
        )}
        {!isRunning && (
          <button
            class="button icon"
            aria-label="Delete"
            title="Delete"
            onClick={onSingleClick(() => confirm(`Delete ${title}?`) && deleteSaved([run]))}
          >
            <Trash2Icon size={16} />
          </button>
        )}
      </div>
    </li>
  );
}
