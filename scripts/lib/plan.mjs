// Runs the steps of a build side by side, and says which are running and which remain.
import { progress, StepError } from './system.mjs';

/** @typedef {Promise<void> | undefined} Step undefined if there was nothing to do */

/** The longest that a build stays silent. */
const REMINDER_MS = 30_000;

export class Plan {
  /** @type {Map<string, 'waiting' | 'running'>} */
  #left = new Map();
  /** @type {Promise<void>[]} */
  #steps = [];
  /** @type {Map<unknown, string>} each error, and the step that first threw it */
  #failures = new Map();
  #start = performance.now();

  /**
   * Adds a step, which starts once those in `after` have finished.
   * @param {string} name
   * @param {Step[]} after
   * @param {() => unknown} work
   */
  add(name, after, work) {
    this.#left.set(name, 'waiting');
    const step = this.#run(name, after, work);
    this.#steps.push(step);
    return step;
  }

  /** Waits for every step that can still run, so that no program outlives the build. */
  async finish() {
    if (this.#steps.length === 0) return;
    progress(`To do: ${[...this.#left.keys()].join(', ')}.`);
    const reminder = setInterval(() => this.#report(), REMINDER_MS);
    await Promise.allSettled(this.#steps);
    clearInterval(reminder);
    if (this.#failures.size > 0) {
      throw new StepError(`Failed: ${[...this.#failures.values()].join(', ')}`);
    }
  }

  /**
   * @param {string} name
   * @param {Step[]} after
   * @param {() => unknown} work
   */
  async #run(name, after, work) {
    try {
      await Promise.all(after);
      this.#left.set(name, 'running');
      await work();
    } catch (error) {
      if (!this.#failures.has(error)) {
        this.#failures.set(error, name);
        console.error(error instanceof StepError ? error.message : error);
      }
      throw error;
    } finally {
      this.#left.delete(name);
    }
    this.#report(`Done: ${name}.`);
  }

  #report(news = '') {
    const seconds = Math.round((performance.now() - this.#start) / 1000);
    const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
    /** @type {(label: string, state: string) => string} */
    const list = (label, state) => {
      const names = [...this.#left.keys()].filter((name) => this.#left.get(name) === state);
      return names.length > 0 ? `${label}: ${names.join(', ')}.` : '';
    };
    const parts = [time, news, list('Running', 'running'), list('Then', 'waiting')];
    progress(parts.filter(Boolean).join(' '));
  }
}

/**
 * Runs the steps that `addSteps` adds.
 * @param {(plan: Plan) => unknown} addSteps
 */
export async function runPlan(addSteps) {
  const plan = new Plan();
  addSteps(plan);
  await plan.finish();
}
