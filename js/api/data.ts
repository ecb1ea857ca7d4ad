import { isBytes } from '../common/kinds.js';
import type { DataOptions } from './data-options.js';
import { WasmboostError } from '../common/errors.js';
import { type Source, openSource } from '../input/index.js';
import type { Call } from '../client/call.js';
import type { Engine } from '../client/engine.js';
import { exposeSource, rawBytesOf } from '../client/feed.js';
import { type DataInfo, type Preparing, DEFAULT_MEMORY_LIMIT } from '../protocol/messages.js';

const DEFAULT_MAX_BIN = 256;
/** The part of the memory limit that a raw copy may take, to save reading a source twice. */
const RAW_COPY_SHARE = 1 / 4;

/** A data set on the worker. It is freed once its owner and every call that uses it have let go. */
export class Data {
  readonly id: number;
  /** Empty until the worker has made the data set. */
  info: DataInfo = { rows: 0, columns: [], warnings: [], findings: [], roles: {} };
  #holders = 0;

  constructor(readonly engine: Engine) {
    this.id = engine.newId();
  }

  /** Keeps it until `call` has ended. */
  usedBy(call: Call): this {
    this.#holders++;
    call.afterEnd(() => this.release());
    return this;
  }

  retain(): void {
    this.#holders++;
  }

  async release(): Promise<void> {
    // An engine that has ended has freed it already.
    if (--this.#holders === 0) await this.engine.request('dispose', [this.id]).catch(() => {});
  }
}

export interface DataUse {
  /** A data set, or a model's file, whose columns and categories the rows are read by. */
  reference?: Data | Uint8Array;
  /** Whether the rows will only be scored, and so need no bins. */
  forScoring?: boolean;
  preparing?: Preparing;
}

/** Reads a source into a data set, which lasts as long as `call` unless it is retained. */
export async function readData(
  call: Call,
  source: Source,
  options: DataOptions & { orderBy?: string },
  { reference, forScoring = false, preparing = 'offsets' }: DataUse = {},
): Promise<Data> {
  const { storage = {}, maxBin = DEFAULT_MAX_BIN, positiveClass, orderBy } = options;
  const { cache, name, memoryLimit, keepRaw = false } = storage;
  if (name !== undefined && cache === 'memory') {
    const message = `storage.name needs a cache that lasts, and 'memory' does not.`;
    throw new WasmboostError('INVALID_OPTION', message);
  }
  const continues = isBytes(reference) && !forScoring;
  const opened = openSource(source, options, continues ? 'continue' : 'learn');
  opened.options.prepares = preparing === 'everything';
  // Reading a source again costs as much as the first time, so a raw copy that fits is quicker.
  const rawBytes = (await rawBytesOf(call, opened)) ?? Infinity;
  const prefersCopy = rawBytes <= (memoryLimit ?? DEFAULT_MEMORY_LIMIT) * RAW_COPY_SHARE;
  const data = new Data(call.engine).usedBy(call);
  data.info = await call.request('buildData', {
    id: data.id,
    source: exposeSource(call, opened),
    reference: reference instanceof Data ? reference.id : reference,
    binned: !forScoring,
    ...{ maxBin, keepRaw, prefersCopy, preparing, memoryLimit, cache, name },
    roles: { positiveClass: positiveClass?.toString(), group: opened.options.group, orderBy },
  });
  return data;
}
