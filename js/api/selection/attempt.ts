import type { Call } from '../../client/call.js';
import { Trainer } from '../trainer.js';
import type { TrainingData } from '../training-data.js';
import type { TrainOptions } from '../train-options.js';
import { lossAt } from './folds.js';

/** The worker runs one fold for this long before the clock is looked at. */
const STRIDE_MS = 25;
/** A smaller relative gain does not restart the count of rounds without one. */
const LEAST_GAIN = 1e-4;
/** A loss that was at its best this recently is still falling. */
const RECENT_ROUNDS = 3;

/** How much of the work a set of parameters is given. */
export interface Stage {
  folds: number;
  rounds: number;
}

/** The best round of a stage. */
export interface Outcome {
  /** The mean over the folds, lower being better; Infinity if it was never defined. */
  loss: number;
  rounds: number;
  /** Whether time ran out first. */
  isCutShort: boolean;
  /** Whether it did so while the loss was still falling. */
  isImproving: boolean;
}

/** One set of parameters on the folds. A later stage reuses the rounds of earlier ones. */
export class Attempt {
  readonly #trainers: Trainer[] = [];
  #trainingMs = 0;

  constructor(
    private readonly call: Call,
    private readonly folds: readonly TrainingData[],
    private readonly options: TrainOptions,
    private readonly patience: number,
  ) {}

  /** The watched metric's name, and whether higher is better. */
  get metric(): [name: string, maximize: boolean] | undefined {
    return this.#trainers[0]?.metrics.at(-1);
  }

  /** What one round of one fold has cost. */
  get roundMs(): number {
    return this.#trainingMs / this.#trainers.reduce((sum, { reports }) => sum + reports.length, 0);
  }

  /** Trains until the mean loss stops falling. Unless `isOver` ends it, time plays no part. */
  async run(stage: Stage, isOver: () => boolean): Promise<Outcome> {
    for (const fold of this.folds.slice(this.#trainers.length, stage.folds)) {
      this.#trainers.push(await Trainer.start(this.call, fold, this.options));
    }
    const trainers = this.#trainers.slice(0, stage.folds);
    const best = { loss: Infinity, rounds: 1, isCutShort: false, isImproving: false };
    let last = Math.min(this.patience, stage.rounds);
    for (let round = 1; round <= last; round++) {
      const behind = trainers.filter(({ reports }) => reports.length < round);
      if (behind.length > 0 && round > 1 && isOver()) {
        return { ...best, isCutShort: true, isImproving: round - best.rounds <= RECENT_ROUNDS };
      }
      await this.#advance(behind, last);
      const loss = lossAt(trainers, round);
      if (loss + LEAST_GAIN * Math.abs(loss) < best.loss) {
        Object.assign(best, { loss, rounds: round });
        last = Math.min(round + this.patience, stage.rounds);
      }
    }
    return best;
  }

  async dispose(): Promise<void> {
    await Promise.all(this.#trainers.map((trainer) => trainer.dispose()));
  }

  async #advance(trainers: Trainer[], last: number): Promise<void> {
    const start = performance.now();
    await Promise.all(
      trainers.map((trainer) => trainer.advance(last - trainer.reports.length, STRIDE_MS)),
    );
    this.#trainingMs += performance.now() - start;
  }
}
