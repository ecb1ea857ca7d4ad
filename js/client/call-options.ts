import { aFunction, arrayOf, isRecord, rule, shape } from '../common/options.js';
import type { Rules } from '../common/options.js';
import type { Status } from '../protocol/status.js';

/** Something to do every so often during a call. */
export interface PeriodicTask {
  /** The period in milliseconds, rounded up; 0 is off. */
  everyMs: number;
  /** Runs on your thread. Set `task.everyMs` to change the period for the rest of this call. */
  run(status: Status, task: { everyMs: number }): unknown;
}

/** Options of every call that runs on the engine. */
export interface CallOptions {
  /** Aborting it rejects the call with an `AbortError` and closes the source. */
  signal?: AbortSignal;
  /** Called when the phase changes, about ten times a second, and at the end. */
  onProgress?: (status: Status) => unknown;
  /** Tasks to run at their own periods, also in a hidden tab. */
  periodic?: readonly PeriodicTask[];
}

const LONGEST_PERIOD_MS = 2 ** 31 - 1;

export const aPeriod = rule(
  `a number from 0 to ${LONGEST_PERIOD_MS}`,
  (value) => typeof value === 'number' && value >= 0 && value <= LONGEST_PERIOD_MS,
);

// By shape, since a signal may come from another realm.
export const aSignal = rule(
  'an AbortSignal',
  (value) => isRecord(value) && 'aborted' in value && typeof value.addEventListener === 'function',
);

export const callRules: Rules<CallOptions> = {
  signal: aSignal,
  onProgress: aFunction,
  periodic: arrayOf(shape({ everyMs: aPeriod, run: aFunction }, ['everyMs', 'run'])),
};
