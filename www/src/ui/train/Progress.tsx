import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatBytes, formatDuration, formatEstimate, formatShare, plural } from '../../format';
import { engine, status } from '../../state/training';
import type { Job } from '../../state/training';
import { onSingleClick } from '../common/controls';
import { Card } from '../common/layout';

export function Progress({ job }: { job: Job }) {
  const [isStopping, setIsStopping] = useState(job.stop.signal.aborted);
  const bar = useRef<HTMLProgressElement>(null);
  // The Train button had the focus, and is gone.
  useLayoutEffect(() => bar.current?.focus({ preventScroll: true }), []);

  const now = status.value;
  const isTraining = now?.phase === 'training';
  const fraction = isTraining && !isStopping ? now.fraction : undefined;
  const title = isStopping
    ? 'Finishing the best so far'
    : isTraining
      ? 'Training and testing models'
      : 'Reading the rows';
  const left =
    now?.remainingMs === undefined ? '' : `, about ${formatEstimate(now.remainingMs)} left`;
  const note =
    fraction === undefined
      ? isTraining
        ? 'One moment'
        : plural(now?.rows ?? 0, 'row')
      : `${formatShare(fraction, 0)} done${left}`;
  function stop() {
    setIsStopping(true);
    job.stop.abort();
  }
  return (
    <Card id="progress" title={title} note={note}>
      <progress ref={bar} tabIndex={-1} aria-label="Training" value={fraction} />
      <dl class="meters">
        <Meter name="Time" value={formatDuration(now?.elapsedMs ?? job.run.elapsedMs)} />
        <Meter name="Threads" value={String(engine.value?.threads ?? '–')} />
        <Meter name="Memory" value={now ? formatBytes(now.memoryBytes) : '–'} />
        <Meter name="Paged to disk" value={formatBytes(now?.bytesPaged ?? 0)} />
      </dl>
      {engine.value?.build === 'single' && (
        <p class="note">This page cannot use threads here, so training is slower.</p>
      )}
      <div class="actions">
        <button class="button" disabled={!isTraining || isStopping} onClick={onSingleClick(stop)}>
          Stop and keep the best so far
        </button>
        <button class="button" onClick={onSingleClick(() => job.cancel.abort())}>
          Cancel
        </button>
      </div>
    </Card>
  );
}

function Meter({ name, value }: { name: string; value: string }) {
  return (
    <div>
      <dt class="note">{name}</dt>
      <dd class="figure">{value}</dd>
    </div>
  );
}
