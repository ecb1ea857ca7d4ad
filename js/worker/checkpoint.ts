import { WasmboostError, fromWasm, messageOf } from '../common/errors.js';
import type { CheckpointRequest } from '../protocol/messages.js';
import { type Unlock, checkpointLock } from './storage/platform.js';
import type { Stores } from './storage/stores.js';

/** A run's claim on the name of a checkpoint. Storage that fails costs a warning, never the run. */
export class CheckpointSlot {
  /** Of the first failure. */
  warning: string | undefined;
  #unlock: Unlock | undefined;
  #isOpen = false;

  constructor(
    private readonly stores: Stores,
    readonly request: CheckpointRequest,
  ) {}

  /** Takes the name, and gives what is saved under it. */
  async open(): Promise<Uint8Array | undefined> {
    const { name, restarts } = this.request;
    try {
      this.#unlock = await this.stores.lock(checkpointLock(name), 'exclusive', this.#title);
      const saved = await this.stores.platform.catalog.get('checkpoints', name);
      this.#isOpen = true;
      return saved?.bytes;
    } catch (thrown) {
      const error = fromWasm(thrown);
      const code = error instanceof WasmboostError && error.code;
      if (code === 'STORAGE_FAILED' || code === 'QUOTA_EXCEEDED') this.#warn('at all', error);
      else if (code === 'STORAGE_CORRUPT' && restarts) this.#isOpen = true;
      else throw error;
      return undefined;
    }
  }

  /** Until it is, the name may be another run's, and nothing under it is touched. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  async save(bytes: Uint8Array, round: number): Promise<void> {
    const { name } = this.request;
    const entry = { name, savedAt: Date.now(), details: { round, bytes: bytes.length } };
    await this.stores.platform.catalog
      .put('checkpoints', { entry, bytes })
      .catch((error: unknown) => this.#warn(`after round ${round}`, error));
  }

  async delete(): Promise<void> {
    if (this.#isOpen) await this.stores.platform.catalog.delete('checkpoints', this.request.name);
  }

  async close(): Promise<void> {
    await this.#unlock?.();
  }

  get #title(): string {
    return `The checkpoint ${JSON.stringify(this.request.name)}`;
  }

  #warn(when: string, error: unknown): void {
    this.warning ??= `${this.#title} could not be saved ${when}. ${messageOf(error)}`;
  }
}
