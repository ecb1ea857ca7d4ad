import type { Folders } from '../protocol/messages.js';
import { Datasets } from './datasets.js';
import { browserPlatform } from './storage/browser.js';
import { NodePlatform } from './storage/node.js';
import { Stores } from './storage/stores.js';
import { Turns } from './turns.js';
import type { Instance, Wasm } from './wasm.js';

/** What all calls on the engine's worker share. */
export class Context {
  readonly wasm: Wasm;
  readonly stores: Stores;
  readonly datasets: Datasets;
  readonly turns = new Turns();

  constructor(
    private readonly instance: Instance,
    readonly threads: number,
    folders: Folders | undefined,
  ) {
    this.wasm = instance.wasm;
    this.wasm.reportPanics();
    this.stores = new Stores(this.wasm, folders ? new NodePlatform(folders) : browserPlatform);
    this.datasets = new Datasets(this.wasm, this.stores, instance.mostBytes);
    // Tidying up is nobody's call: where it fails, the next start tries again.
    void this.stores.sweep();
  }

  memoryBytes(): number {
    return this.instance.memory.buffer.byteLength;
  }
}
