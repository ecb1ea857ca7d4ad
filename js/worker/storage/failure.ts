import { WasmboostError, messageOf } from '../../common/errors.js';

/** IndexedDB has lost an object store, the file of a large value, or the whole database. */
const LOST: unknown[] = ['NotFoundError', 'NotReadableError', 'InvalidStateError', 'AbortError'];

/** Runs `work`, and gives whatever the platform throws a code. */
export async function inStorage<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof WasmboostError) throw cause;
    const { name, code } = Object(cause) as { name?: unknown; code?: unknown };
    if (name === 'QuotaExceededError' || code === 'ENOSPC' || code === 'EDQUOT') {
      const advice = 'Delete data sets or checkpoints that you no longer need.';
      throw new WasmboostError('QUOTA_EXCEEDED', `The storage is full. ${advice}`);
    }
    const isDamaged = LOST.includes(name);
    throw new WasmboostError(
      isDamaged ? 'STORAGE_CORRUPT' : 'STORAGE_FAILED',
      `The storage for named data sets and checkpoints failed: ${messageOf(cause)}`,
    );
  }
}
