import type { OpenedSource } from '../input/index.js';
import { Call, type CallSetup } from './call.js';
import { exposeSource } from './feed.js';
import type { ScannedRows, Scoring } from '../protocol/messages.js';

/** Streams a source through the worker, as fast as the result is consumed and no faster. */
export async function* scan(
  source: OpenedSource,
  options: CallSetup,
  scoring?: Scoring,
): AsyncGenerator<ScannedRows, void> {
  const call = new Call(options);
  // After a failure, the consumer may never ask for more.
  call.onClose(() => void call.end());
  try {
    const id = call.engine.newId();
    await call.request('startScan', { id, source: exposeSource(call, source), scoring });
    for (let rows; (rows = await call.request('scan', id));) yield rows;
    await call.flush();
  } finally {
    await call.end();
  }
}
