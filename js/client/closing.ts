import { withDeadline } from '../common/deadline.js';
import { WasmboostError } from '../common/errors.js';

const CLOSE_SECONDS = 5;

const stuck = () =>
  new WasmboostError(
    'STORAGE_CORRUPT',
    "The browser never finished closing a file of the 'opfs' cache, as happens when the site's " +
      'data is cleared. The next call starts a fresh engine; build the data set again.',
  );

/** Hears the reports of js/worker/storage/closing.ts, and ends an engine whose worker is stuck. */
export function watchClosing(end: (reason: WasmboostError) => void): (isClosing: boolean) => void {
  let closed = () => {};
  return (isClosing) => {
    if (!isClosing) return closed();
    withDeadline(new Promise<void>((resolve) => (closed = resolve)), CLOSE_SECONDS, stuck).catch(
      end,
    );
  };
}
