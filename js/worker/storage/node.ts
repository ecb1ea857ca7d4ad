import type { Folders } from '../../protocol/messages.js';
import { CheckedCatalog } from './catalog.js';
import { inStorage } from './failure.js';
import { DRAFT, PRIVATE_FOLDER, ageOf, digest, fs, namesIn, path } from './node-files.js';
import { readIfPresent, writeWhole } from './node-files.js';
import { FileRecords } from './node-records.js';
import { TEMPORARY, isStoreId } from './platform.js';
import type { Catalog, Platform, StoreRef, Unlock } from './platform.js';

/** A process id says nothing on another host, and is reused, so a lock lasts only while renewed. */
const LEASE_MS = 30_000;
const RENEWAL_MS = 2000;
/** For files in use. Keeping them costs only disk, and a suspended process must find them again. */
const FILE_LEASE_MS = 7 * 24 * 3_600_000;

const LOCK_NAME = /^[0-9a-f]{32}\.(shared|exclusive)\./;

/** A scratch folder's name: its host, its process and a random part. */
const SCRATCH_NAME = /^wasmboost-([0-9a-f]{8})-(\d+)-[0-9a-f]{16}$/;

export class NodePlatform implements Platform {
  readonly defaultCache = 'file';
  readonly catalog: Catalog;
  #locksTaken = 0;

  constructor(private readonly folders: Folders) {
    this.catalog = new CheckedCatalog(new FileRecords(folders));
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

  isLocked(name: string): Promise<boolean> {
    const folder = path().join(this.folders.saved, 'locks');
    const isHolder = (file: string) =>
      file.startsWith(`${digest(name)}.`) && this.#isHeld(path().join(folder, file));
    return inStorage(() => namesIn(folder).some(isHolder));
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
    const ids = () => namesIn(path().join(this.folders.saved, 'pages')).filter(isStoreId);
    return inStorage(() => ids().map((id) => ({ cache: 'file', id })));
  }

  privateStores(): { inUse: boolean }[] {
    const parent = path().dirname(this.folders.scratch);
    const storesIn = (scratch: string) => {
      try {
        return namesIn(path().join(parent, scratch)).filter(isStoreId);
      } catch {
        // It is another user's.
        return [];
      }
    };
    return namesIn(parent)
      .filter((name) => SCRATCH_NAME.test(name))
      .flatMap((name) => storesIn(name).map(() => ({ inUse: !this.#hasDied(name) })));
  }

  deleteStore(store: StoreRef): Promise<void> {
    return fs().promises.rm(this.place(store), { recursive: true, force: true });
  }

  async sweep(): Promise<void> {
    const { saved, scratch } = this.folders;
    const sweepFolder = async (folder: string, isLeft: (name: string, file: string) => boolean) => {
      const removals = namesIn(folder).map(async (name) => {
        const file = path().join(folder, name);
        if (isLeft(name, file)) await fs().promises.rm(file, { recursive: true, force: true });
      });
      // Another user's files are theirs to remove.
      await Promise.allSettled(removals);
    };
    await Promise.allSettled([
      sweepFolder(path().dirname(scratch), (name) => this.#hasDied(name)),
      ...['datasets', 'checkpoints', 'locks'].map((folder) =>
        sweepFolder(path().join(saved, folder), (name, file) => this.#isLeftDraft(name, file)),
      ),
      sweepFolder(
        path().join(saved, 'locks'),
        (name, file) => LOCK_NAME.test(name) && !this.#isHeld(file),
      ),
    ]);
  }

  #isLeftDraft(name: string, file: string): boolean {
    const writer = name.slice(DRAFT.length);
    if (!name.startsWith(DRAFT) || !SCRATCH_NAME.test(writer)) return false;
    return this.#hasDied(writer) || ageOf(file) > FILE_LEASE_MS;
  }

  /** Removes the lock of a holder that has died, or whose engine or lease has ended. */
  #isHeld(lockFile: string): boolean {
    const scratch = readIfPresent(lockFile)?.toString();
    if (scratch === undefined) return false;
    if (scratch === this.folders.scratch) return true;
    const name = path().basename(scratch);
    const isShared = LOCK_NAME.exec(path().basename(lockFile))?.[1] === 'shared';
    const hasEnded =
      ageOf(lockFile) > (isShared ? FILE_LEASE_MS : LEASE_MS) ||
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
