import { nodeModule } from '../common/node.js';
import type { Folders } from '../protocol/messages.js';

/**
 * In Node, where an engine's files go. The scratch folder is made when first needed, and removed
 * from the caller's thread, which outlives the workers.
 */
export function nodeFolders(directory: string | undefined): Folders & { remove(): void } {
  const [os, path] = [nodeModule('node:os'), nodeModule('node:path')];
  const { createHash, randomBytes } = nodeModule('node:crypto');
  // A process id means something only on its own host, and containers can share a folder.
  const host = createHash('sha256').update(os.hostname()).digest('hex').slice(0, 8);
  const owner = `wasmboost-${host}-${process.pid}-${randomBytes(8).toString('hex')}`;
  const scratch = path.resolve(directory ?? os.tmpdir(), owner);
  const remove = () => {
    process.off('exit', remove);
    try {
      nodeModule('node:fs').rmSync(scratch, { recursive: true, force: true });
    } catch {
      // A later engine sweeps what is left.
    }
  };
  process.on('exit', remove);
  return { saved: path.resolve(directory ?? '.wasmboost'), scratch, remove };
}
