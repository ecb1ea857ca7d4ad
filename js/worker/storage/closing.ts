/**
 * Tells `report` when this worker begins and ends closing an OPFS file. In Chromium that blocks the
 * thread for ever if the site's data is cleared at the same moment, so only another thread can help.
 */
export function reportClosing(report: (isClosing: boolean) => void): void {
  const scope = globalThis as { FileSystemSyncAccessHandle?: { prototype: { close: () => void } } };
  const prototype = scope.FileSystemSyncAccessHandle?.prototype;
  if (!prototype) return;
  const { close } = prototype;
  prototype.close = function () {
    report(true);
    try {
      close.call(this);
    } finally {
      report(false);
    }
  };
}
