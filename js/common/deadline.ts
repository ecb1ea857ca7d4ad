/**
 * Rejects with `failure()` if `work` takes more than `seconds`. It counts ticks rather than reading
 * a clock, so time that a tab spends frozen is not held against the work.
 */
export function withDeadline<T>(
  work: Promise<T>,
  seconds: number,
  failure: () => Error,
): Promise<T> {
  return new Promise((resolve, reject) => {
    let waited = 0;
    const timer = setInterval(() => {
      if (++waited < seconds) return;
      clearInterval(timer);
      reject(failure());
    }, 1000);
    void work.then(resolve, reject).finally(() => clearInterval(timer));
  });
}
