import { aName } from './data-options.js';
import { runCall } from '../client/call.js';
import { check } from '../common/options.js';

/** A run that can be resumed. */
export interface SavedCheckpoint {
  /** The `checkpoint.name` of its call. */
  name: string;
  /** How many rounds it holds. */
  round: number;
  /** Its size. */
  bytes: number;
  /** When it was written. */
  savedAt: Date;
}

/** The checkpoints that interrupted calls have left. */
export const Checkpoint = {
  /** All of them, by name. */
  async list(): Promise<SavedCheckpoint[]> {
    return (await runCall({}, (call) => call.request('list', 'checkpoints'))) as never;
  },

  /** Deletes one, and says whether there was one. */
  async delete(name: string): Promise<boolean> {
    check('name', name, aName);
    return runCall({}, (call) => call.request('delete', { collection: 'checkpoints', name }));
  },
};
