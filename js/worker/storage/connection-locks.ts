// Locks for pages that have no Web Locks, which need a secure context.
//
// A holder keeps a connection open to an empty IndexedDB database of its own. The browser closes it
// when the tab dies, and not before, even if the tab is frozen. So the holder is alive exactly as
// long as its database cannot be deleted. Each contender makes its own database and then looks for
// others, so two can both fail but never both succeed.

import { withDeadline } from '../../common/deadline.js';
import { databaseNames, openDatabase } from './indexed-db.js';
import type { Unlock } from './platform.js';

const PREFIX = 'wasmboost-lock ';
const ANSWER_SECONDS = 1;

const keyOf = (name: string) => `${PREFIX}${JSON.stringify(name)} `;

export async function tryConnectionLock(name: string, mode: LockMode): Promise<Unlock | undefined> {
  const key = keyOf(name);
  const own = `${key}${mode} ${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
  // A full quota refuses even this, and must not stand in the way of deleting pages.
  const connection = await openDatabase(own, []).catch(() => undefined);
  const unlock = async () => {
    connection?.close();
    await tryDelete(own);
  };
  const hasRival = await hasHolder(mode === 'shared' ? `${key}exclusive` : key, own);
  return hasRival ? unlock().then(() => undefined) : unlock;
}

export function hasConnectionLock(name: string): Promise<boolean> {
  return hasHolder(keyOf(name));
}

async function hasHolder(key: string, own?: string): Promise<boolean> {
  const others = (await databaseNames()).filter((other) => other !== own && other.startsWith(key));
  const areGone = await Promise.all(others.map(tryDelete));
  return !areGone.every(Boolean);
}

/** Deletes the databases of holders that have died. */
export async function sweepConnectionLocks(): Promise<void> {
  const names = await databaseNames();
  await Promise.all(names.filter((name) => name.startsWith(PREFIX)).map(tryDelete));
}

/** A request that waits behind an earlier, blocked one hears nothing, so silence also means no. */
function tryDelete(database: string): Promise<boolean> {
  const answer = new Promise<boolean>((resolve) => {
    const request = indexedDB.deleteDatabase(database);
    request.onsuccess = () => resolve(true);
    request.onblocked = request.onerror = () => resolve(false);
  });
  return withDeadline(answer, ANSWER_SECONDS, () => new Error('no answer')).catch(() => false);
}
