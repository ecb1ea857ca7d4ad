import type { OpenedSource } from '../input/index.js';
import { Call, type CallSetup } from './call.js';
import { exposeSource } from './feed.js';
import type { ScannedRows, Scoring } from '../protocol/messages.js';
import type { Finding } from '../protocol/reading.js';

/** Streams a source through the worker, as fast as the result is consumed and no faster. */
export async function* scan(
  source: OpenedSource,
  options: CallSetup,
  scoring?: Scoring,
  onFindings?: (findings: Finding[]) => void,
): AsyncGenerator<ScannedRows, void> {
  const call = new Call(options);
  // After a failure, the consumer may never ask for more.
  call.onClose(() => void call.end());
  try {
    const id = call.engine.newId();
    await call.request('startScan', { id, source: exposeSource(call, source), scoring });
    let next = await call.request('scan', id);
    for (; !Array.isArray(next); next = await call.request('scan', id)) yield next;
    onFindings?.(next);
    await call.flush();
  } finally {
    await call.end();
  }
}
