// What may appear over any screen.
import { FileUpIcon } from 'lucide-preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { plainly } from '../problems';
import { failure, waiting } from '../state/app';
import { openFile, scoresDrops } from '../state/opening';
import { Notice } from './common/Notice';

const SEVERAL_FILES = {
  title: 'Those files were not opened',
  problem: { message: 'Drop one file at a time.' },
};

export function FailureNotice() {
  const box = useRef<HTMLDivElement>(null);
  const shown = failure.value;
  useLayoutEffect(() => void box.current?.scrollIntoView({ block: 'center' }), [shown]);
  if (!shown) return null;
  const dismiss = (
    <button class="button" onClick={() => (failure.value = undefined)}>
      Dismiss
    </button>
  );
  return (
    <div ref={box}>
      <Notice tone="error" title={shown.title} actions={dismiss}>
        {plainly(shown.problem, shown.reader)}
      </Notice>
    </div>
  );
}

/** It fades in late, so that a short wait shows nothing. */
export function WaitingBar() {
  if (!waiting.value) return null;
  const { text, cancel } = waiting.value;
  return (
    <div class="waiting">
      <span class="clipped">{text}</span>
      <button class="button small" onClick={cancel}>
        Cancel
      </button>
      <progress aria-label="Working" />
    </div>
  );
}

/** Makes the whole window take files. */
export function DropAnywhere() {
  const [isOver, setIsOver] = useState(false);
  useLayoutEffect(() => {
    const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files');
    addEventListener('dragover', (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      setIsOver(true);
    });
    addEventListener('dragleave', ({ relatedTarget }) => relatedTarget ?? setIsOver(false));
    addEventListener('drop', (event) => {
      const [file, another] = event.dataTransfer?.files ?? [];
      setIsOver(false);
      if (!file) return;
      event.preventDefault();
      if (another) failure.value = SEVERAL_FILES;
      else void openFile(file);
    });
  }, []);
  if (!isOver) return null;
  return (
    <div class="drop-cover" aria-hidden="true">
      <FileUpIcon size={36} strokeWidth={1.5} />
      {scoresDrops()
        ? 'Drop a table to score it, or a model to open it'
        : 'Drop a table or a model'}
    </div>
  );
}
