// Ctrl-C and its like. The program always ends by `process.exit`, which removes unfinished files.

import { constants } from 'node:os';

/** `npx` passes on a Ctrl-C that the terminal has already sent, so one press can arrive twice. */
const ECHO_MS = 500;

let windDown: (() => void) | undefined;

/** From now on the first signal calls `stop`, and only a second one ends the program at once. */
export function onFirstSignal(stop: () => void): void {
  windDown = stop;
}

export function watchSignals(): void {
  let firstAt: number | undefined;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      process.exitCode = 128 + constants.signals[name];
      if (!windDown || (firstAt && performance.now() - firstAt > ECHO_MS)) process.exit();
      if (firstAt) return;
      firstAt = performance.now();
      windDown();
    });
  }
}
