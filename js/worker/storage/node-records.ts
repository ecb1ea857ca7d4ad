import type { Collection, Folders } from '../../protocol/messages.js';
import type { Records, Unchecked } from './catalog.js';
import { inStorage } from './failure.js';
import { digest, fs, namesIn, path, readIfPresent, writeWhole } from './node-files.js';
import type { Stored } from './platform.js';

/** A file for each name: its entry and that entry's checksum as a line of JSON, then its bytes. */
export class FileRecords implements Records {
  constructor(private readonly folders: Folders) {}

  get(collection: Collection, name: string): Promise<Unchecked | undefined> {
    return inStorage(() => read(this.#file(collection, name)));
  }

  entries(collection: Collection): Promise<unknown[]> {
    const folder = path().join(this.folders.saved, collection);
    return inStorage(() =>
      namesIn(folder)
        .filter((file) => /^[0-9a-f]{32}$/.test(file))
        .flatMap((file) => read(path().join(folder, file)) ?? [])
        .map(({ entry }) => entry),
    );
  }

  put(collection: Collection, { entry, bytes }: Stored): Promise<void> {
    const parts = [`${JSON.stringify({ ...entry, checksum: digest(entry) })}\n`, bytes];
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

function read(file: string): Unchecked | undefined {
  const content = readIfPresent(file);
  if (!content) return undefined;
  const lineEnd = content.indexOf('\n');
  const entry = parseEntry(content.toString('utf8', 0, lineEnd), path().basename(file));
  return { entry, bytes: content.subarray(lineEnd + 1), place: file };
}

/** `undefined` if it is damaged. The first release wrote no checksum. */
function parseEntry(line: string, fileName: string): unknown {
  try {
    const { checksum, ...entry } = JSON.parse(line) as Record<string, unknown>;
    const isWhole = checksum === undefined || checksum === digest(entry);
    return isWhole && digest(entry.name) === fileName ? entry : undefined;
  } catch {
    return undefined;
  }
}
