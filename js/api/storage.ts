import { runCall } from '../client/call.js';
import type { StoredItem } from '../protocol/stored.js';

/**
 * Everything that is stored, the rows of other tabs' running calls included. It first deletes what
 * closed tabs and dead processes have left, so an empty list means that no row is kept.
 */
export async function listStorage(): Promise<StoredItem[]> {
  return runCall({}, (call) => call.request('listStorage', undefined));
}
