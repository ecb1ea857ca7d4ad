import type { Job } from './job.js';

/** A hold on some data sets. */
export interface Turn {
  /** Whether another step is waiting for one of them. */
  isWanted(): boolean;
  /** It may be called more than once. */
  release(): void;
}

/** Gives each data set to one step at a time, in the order of asking: its pages have one reader. */
export class Turns {
  readonly #last = new Map<number, Promise<void>>();

  /** Waits until all earlier turns on any of these data sets have been released. */
  async take(job: Job, dataIds: number[]): Promise<Turn> {
    const earlier = dataIds.flatMap((id) => this.#last.get(id) ?? []);
    let end = () => {};
    const ended = new Promise<void>((resolve) => (end = resolve));
    for (const id of dataIds) this.#last.set(id, ended);
    const isLast = (id: number) => this.#last.get(id) === ended;
    const release = () => {
      for (const id of dataIds.filter(isLast)) this.#last.delete(id);
      end();
    };
    try {
      await Promise.all(earlier);
      job.throwIfCancelled();
    } catch (error) {
      release();
      throw error;
    }
    return { isWanted: () => !dataIds.every(isLast), release };
  }

  /** Runs `step` in one turn. */
  async run<T>(job: Job, dataIds: number[], step: () => Promise<T>): Promise<T> {
    const turn = await this.take(job, dataIds);
    try {
      return await step();
    } finally {
      turn.release();
    }
  }
}
