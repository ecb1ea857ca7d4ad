import { nodeModule } from '../../common/node.js';

export const fs = () => nodeModule('node:fs');
export const path = () => nodeModule('node:path');

export const PRIVATE_FOLDER = { recursive: true, mode: 0o700 };

/** With the name of its writer's scratch folder, this names a file that is being written. */
export const DRAFT = 'draft-';

/** Others see the file whole or not at all. */
export function writeWhole(file: string, parts: (string | Uint8Array)[], scratch: string): void {
  const draft = path().join(path().dirname(file), DRAFT + path().basename(scratch));
  fs().mkdirSync(path().dirname(file), PRIVATE_FOLDER);
  try {
    fs().writeFileSync(draft, Buffer.concat(parts.map((part) => Buffer.from(part))));
    fs().renameSync(draft, file);
  } finally {
    fs().rmSync(draft, { force: true });
  }
}

/** A hash of JSON. Any name makes a safe file name, also where case is ignored. */
export function digest(value: unknown): string {
  return nodeModule('node:crypto').hash('sha256', JSON.stringify(value)).slice(0, 32);
}

export function readIfPresent(file: string): Buffer | undefined {
  return unlessAbsent(() => fs().readFileSync(file));
}

export function namesIn(folder: string): string[] {
  return unlessAbsent(() => fs().readdirSync(folder)) ?? [];
}

/** Milliseconds since a file was written, either way, for clocks differ. */
export function ageOf(file: string): number {
  return Math.abs(Date.now() - (unlessAbsent(() => fs().statSync(file).mtimeMs) ?? Date.now()));
}

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
