// Which runs some tab is training. A page that is no secure context has no locks, and there only
// a run's checkpoint shows that it is in use.

const PREFIX = 'workbench run ';

/** Other tabs see the run as claimed until `work` ends, or this tab does. */
export async function whileClaimed(id: string, work: () => Promise<void>): Promise<void> {
  let done: Promise<void> | undefined;
  const claim = navigator.locks?.request(PREFIX + id, { mode: 'shared' }, () => (done = work()));
  // A browser that blocks storage refuses locks too.
  await claim?.catch(() => {});
  return done ?? work();
}

export async function claimedRuns(): Promise<string[]> {
  const { held = [] } = (await navigator.locks?.query()) ?? {};
  return held.flatMap(({ name }) => (name?.startsWith(PREFIX) ? [name.slice(PREFIX.length)] : []));
}
