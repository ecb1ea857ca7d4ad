import type { Status } from '../index.js';
import { bar, count } from './layout.js';
import { showStatus } from './terminal.js';

const BAR_WIDTH = 24;
const PHASES = {
  reading: 'Reading',
  binning: 'Binning',
  training: 'Training',
  predicting: 'Scoring',
};

/** A listener that draws a progress bar, if standard error is a terminal that can show one. */
export function progressBar(isQuiet = false): ((status: Status) => void) | undefined {
  if (isQuiet || !process.stderr.isTTY || process.env.TERM === 'dumb') return undefined;
  return ({ phase, fraction, rows, elapsedMs, remainingMs }) => {
    const done =
      fraction === undefined
        ? phase !== 'training' && count(rows, 'row')
        : `${bar(fraction, BAR_WIDTH, '░')} ${Math.floor(100 * fraction)}%`;
    const left = remainingMs && `about ${clock(remainingMs)} left`;
    showStatus([PHASES[phase], done, clock(elapsedMs), left].filter(Boolean).join('  '));
  };
}

function clock(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}
