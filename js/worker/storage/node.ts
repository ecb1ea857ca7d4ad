import type { Folders, Collection } from '../../protocol/messages.js';
import { WasmboostError } from '../../common/errors.js';
import { isRecord } from '../../common/options.js';
import { nodeModule } from '../../common/node.js';
import { inStorage } from './failure.js';
import { TEMPORARY } from './platform.js';
import type { Catalog, Entry, Platform, StoreRef, Stored, Unlock } from './platform.js';

const fs = () => nodeModule('node:fs');
const path = () => nodeModule('node:path');
const PRIVATE_FOLDER = { recursive: true, mode: 0o700 };

/** A process id says nothing on another host, and is reused, so a lock lasts only while renewed. */
const LEASE_MS = 30_000;
const RENEWAL_MS = 2000;

/** A scratch folder's name: its host, its process and a random part. */
const SCRATCH_NAME = /^wasmboost-([0-9a-f]{8})-(\d+)-[0-9a-f]{16}$/;

export class NodePlatform implements Platform {
  readonly defaultCache = 'file';
  readonly catalog: Catalog;
  #locksTaken = 0;

  constructor(private readonly folders: Folders) {
    this.catalog = new FileCatalog(folders);
  }

  /**
   * A lock is a file that names its holder's scratch folder. Each contender writes its own and then
   * looks for others, so two can both fail but never both succeed.
   */
  tryLock(name: string, mode: 'shared' | 'exclusive'): Promise<Unlock | undefined> {
    return inStorage(() => {
      // Nobody else looks inside this engine's scratch folder.
      if (name.startsWith(TEMPORARY)) return () => Promise.resolve();
      const { saved, scratch } = this.folders;
      const [folder, key] = [path().join(saved, 'locks'), digest(name)];
      const own = `${key}.${mode}.${path().basename(scratch)}.${this.#locksTaken++}`;
      fs().mkdirSync(scratch, PRIVATE_FOLDER);
      const unlock = lease(path().join(folder, own), scratch);
      const rivals = namesIn(folder)
        .filter((file) => file !== own && file.startsWith(`${key}.`))
        .filter((file) => mode === 'exclusive' || file.startsWith(`${key}.exclusive.`))
        .filter((file) => this.#isHeld(path().join(folder, file)));
      return rivals.length === 0 ? unlock : unlock().then(() => undefined);
    });
  }

  describeLock(name: string): string {
    const folder = path().join(this.folders.saved, 'locks');
    const file = namesIn(folder).find((each) => each.startsWith(`${digest(name)}.`));
    if (file === undefined) return '';
    const expiry = `expires ${LEASE_MS / 1000} seconds after its holder has died`;
    return ` Its lock, ${path().join(folder, file)}, ${expiry}.`;
  }

  place({ id }: StoreRef): string {
    const { saved, scratch } = this.folders;
    return id.startsWith(TEMPORARY) ? path().join(scratch, id) : path().join(saved, 'pages', id);
  }

  stores(): Promise<StoreRef[]> {
    const ids = namesIn(path().join(this.folders.saved, 'pages'));
    return Promise.resolve(ids.map((id) => ({ cache: 'file', id })));
  }

  deleteStore(store: StoreRef): Promise<void> {
    return fs().promises.rm(this.place(store), { recursive: true, force: true });
  }

  /** Removes the scratch folders of processes that were killed. */
  async sweepScratch(): Promise<void> {
    const parent = path().dirname(this.folders.scratch);
    for (const name of await fs().promises.readdir(parent)) {
      if (!this.#hasDied(name)) continue;
      // Another user's folder is theirs to remove.
      await fs()
        .promises.rm(path().join(parent, name), { recursive: true })
        .catch(() => {});
    }
  }

  /** Removes the lock of a holder that has died, or whose engine or lease has ended. */
  #isHeld(lockFile: string): boolean {
    const scratch = readIfPresent(lockFile)?.toString();
    if (scratch === undefined) return false;
    if (scratch === this.folders.scratch) return true;
    const name = path().basename(scratch);
    const renewedAt = unlessAbsent(() => fs().statSync(lockFile).mtimeMs) ?? 0;
    const hasEnded =
      Math.abs(Date.now() - renewedAt) > LEASE_MS ||
      this.#hasDied(name) ||
      (this.#pidOf(name) && !fs().existsSync(scratch));
    if (hasEnded) fs().rmSync(lockFile, { force: true });
    return !hasEnded;
  }

  #hasDied(scratchName: string): boolean {
    const pid = this.#pidOf(scratchName);
    try {
      // Signal 0 is not sent: it only asks whether the process exists.
      return pid !== undefined && !process.kill(pid, 0);
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === 'ESRCH';
    }
  }

  /** The process of a scratch folder that was made on this host. */
  #pidOf(scratchName: string): number | undefined {
    const [, host, pid] = SCRATCH_NAME.exec(scratchName) ?? [];
    const ownHost = SCRATCH_NAME.exec(path().basename(this.folders.scratch))?.[1];
    return pid !== undefined && host === ownHost ? Number(pid) : undefined;
  }
}

/** Writes a lock file, and again and again until it is unlocked. */
function lease(file: string, scratch: string): Unlock {
  const write = () => writeWhole(file, [scratch], scratch);
  write();
  // A renewal that fails leaves it to the next.
  const renewal = setInterval(() => void inStorage(write).catch(() => {}), RENEWAL_MS).unref();
  return () => {
    clearInterval(renewal);
    return fs().promises.rm(file, { force: true });
  };
}

/** A file for each name: its entry as a line of JSON, and then its bytes. */
class FileCatalog implements Catalog {
  constructor(private readonly folders: Folders) {}

  get(collection: Collection, name: string): Promise<Stored | undefined> {
    return inStorage(() => {
      const file = this.#file(collection, name);
      const content = readIfPresent(file);
      const stored = content && parseStored(content);
      if (!content || stored?.entry.name === name) return stored;
      const message = `What is kept as ${JSON.stringify(name)}, in ${file}, is damaged. Delete it.`;
      throw new WasmboostError('STORAGE_CORRUPT', message);
    });
  }

  list(collection: Collection): Promise<Entry[]> {
    const folder = path().join(this.folders.saved, collection);
    return inStorage(() =>
      namesIn(folder)
        .filter((file) => /^[0-9a-f]{32}$/.test(file))
        .flatMap((file) => readIfPresent(path().join(folder, file)) ?? [])
        .flatMap((content) => parseStored(content)?.entry ?? []),
    );
  }

  put(collection: Collection, { entry, bytes }: Stored): Promise<void> {
    const parts = [`${JSON.stringify(entry)}\n`, bytes];
    return inStorage(() =>
      writeWhole(this.#file(collection, entry.name), parts, this.folders.scratch),
    );
  }

  delete(collection: Collection, name: string): Promise<void> {
    return inStorage(() => fs().rmSync(this.#file(collection, name), { force: true }));
  }

  #file(collection: Collection, name: string): string {
    return path().join(this.folders.saved, collection, digest(name));
  }
}

/** `undefined` if it is damaged. */
function parseStored(content: Buffer): Stored | undefined {
  const lineEnd = content.indexOf('\n');
  try {
    const entry = JSON.parse(content.toString('utf8', 0, lineEnd)) as Entry;
    const { name, savedAt, details } = entry;
    const isWhole = typeof name === 'string' && typeof savedAt === 'number' && isRecord(details);
    return isWhole ? { entry, bytes: content.subarray(lineEnd + 1) } : undefined;
  } catch {
    return undefined;
  }
}

/** Others see the file whole or not at all. */
function writeWhole(file: string, parts: (string | Uint8Array)[], scratch: string): void {
  const draft = path().join(path().dirname(file), `draft-${path().basename(scratch)}`);
  fs().mkdirSync(path().dirname(file), PRIVATE_FOLDER);
  try {
    fs().writeFileSync(draft, Buffer.concat(parts.map((part) => Buffer.from(part))));
    fs().renameSync(draft, file);
  } finally {
    fs().rmSync(draft, { force: true });
  }
}

/** Any name makes a safe file name, also where case is ignored. */
function digest(name: string): string {
  return nodeModule('node:crypto').hash('sha256', JSON.stringify(name)).slice(0, 32);
}

function readIfPresent(file: string): Buffer | undefined {
  return unlessAbsent(() => fs().readFileSync(file));
}

function namesIn(folder: string): string[] {
  return unlessAbsent(() => fs().readdirSync(folder)) ?? [];
}

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
