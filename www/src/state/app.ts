// What every screen shares: where the visitor is, what they wait for, and the failure on show.
import { signal } from '@preact/signals';
import { isAbort, problemOf } from '../problems';
import type { Problem } from '../problems';
import type { Reader } from '../recipe';

const SCREENS = ['start', 'data', 'train', 'results', 'use', 'saved'] as const;
export type Screen = (typeof SCREENS)[number];

const addressed = () => SCREENS.find((name) => location.hash === `#${name}`) ?? 'start';

/** The one in the address, so that Back and Forward work. */
export const screen = signal<Screen>('start');
export const failure = signal<{ title: string; problem: Problem; reader?: Reader }>();
/** Something that the visitor waits for, and may give up. */
export const waiting = signal<{ text: string; cancel(): void }>();
/** Read out by screen readers. */
export const announcement = signal('');

export function followAddress(): void {
  // The other screens show what a fresh page does not have yet.
  if (addressed() !== 'saved') history.replaceState(null, '', location.pathname + location.search);
  screen.value = addressed();
  addEventListener('hashchange', () => {
    if (screen.value !== addressed()) failure.value = undefined;
    screen.value = addressed();
  });
}

export function goTo(next: Screen): void {
  screen.value = location.hash = next;
}

/** Runs something that the visitor asked for. If it fails, says so under `title`. */
export async function attempt(title: string, action: () => Promise<unknown>): Promise<void> {
  failure.value = undefined;
  try {
    await action();
  } catch (thrown) {
    if (!isAbort(thrown)) failure.value = { title, problem: problemOf(thrown) };
  }
}

/** Shows `text` while `work` runs. The visitor waits for one thing, so this ends any other. */
export async function waitFor<Result>(
  text: string,
  work: (signal: AbortSignal, say: (text: string) => void) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const cancel = () => controller.abort();
  const isShown = () => waiting.value?.cancel === cancel;
  waiting.value?.cancel();
  waiting.value = { text, cancel };
  try {
    const result = await work(controller.signal, (text) => {
      if (isShown()) waiting.value = { text, cancel };
    });
    controller.signal.throwIfAborted();
    return result;
  } finally {
    if (isShown()) waiting.value = undefined;
  }
}
