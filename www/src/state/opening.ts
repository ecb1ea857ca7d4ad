// Where a dropped file or a chosen sample goes.
import { kindOf } from '../files';
import { NO_CHOICES } from '../recipe';
import type { Sample } from '../samples';
import { attempt, goTo, screen, waitFor } from './app';
import { changeSettings, openTable } from './data';
import { openModelFile, shown } from './model';
import { scoreFile } from './scoring';
import { train } from './training';

/** Whether a table that is dropped now is one to score, rather than to learn from. */
export const scoresDrops = () =>
  shown.value !== undefined && (screen.value === 'use' || screen.value === 'results');

export function openFile(file: File): Promise<void> {
  return attempt(`${file.name} could not be opened`, async () => {
    const kind = await kindOf(file);
    if (kind === 'model') {
      await openModelFile(file);
      goTo('results');
    } else if (scoresDrops()) {
      goTo('use');
      await scoreFile(file, kind);
    } else {
      await openTable(file, kind);
      goTo('data');
    }
  });
}

export function trainSample(sample: Sample): Promise<void> {
  const { title, label, memoryLimit } = sample;
  return attempt('The sample could not be opened', async () => {
    const file = await waitFor(`Getting ${title} ready`, async (signal) =>
      (await import('../sample-files')).sampleFile(sample, signal),
    );
    await openTable(file, 'csv', { ...NO_CHOICES, label });
    changeSettings({ effort: 'quick', ...(memoryLimit && { memoryLimit }) });
    await train();
  });
}
