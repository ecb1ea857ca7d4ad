import type { Call } from '../../client/call.js';
import type { TrainingData } from '../training-data.js';
import { WasmboostError } from '../../common/errors.js';
import type { Params } from '../params.js';
import type { TrainOptions } from '../train-options.js';
import { Attempt, type Outcome, type Stage } from './attempt.js';
import type { Point, SearchSpace } from './space.js';
import type { Trial } from './tune-options.js';

/** A trial passes a stage if it is in this best share of all that have run it. */
const PASSING_SHARE = 0.4;
/** New trials start from this many of the best. */
const LEADERS = 4;
/** With one validation set, trials are compared after these rounds. */
const EARLY_ROUNDS = [30, 90];

/** A trial that reached every fold. */
export interface Contender extends Outcome {
  trial: Trial;
  point: Point;
  /** What one round of one fold cost. */
  roundMs: number;
}

export interface SearchPlan {
  folds: readonly TrainingData[];
  space: SearchSpace;
  /** Of every trial, with the parameters that are not searched. */
  options: TrainOptions & { rounds: number };
  patience: number;
}

/** Runs trials in stages, and drops those that fall behind in one. */
export class Search {
  /** The watched metric's name, once a trial has run. */
  metric = '';
  /** Best first. */
  readonly #contenders: Contender[] = [];
  /** The stages before the last, each with the losses seen in it. */
  readonly #heats: (Stage & { losses: number[] })[];
  readonly #final: Stage;

  constructor(
    private readonly call: Call,
    readonly plan: SearchPlan,
  ) {
    const [folds, { rounds }] = [plan.folds.length, plan.options];
    const early = EARLY_ROUNDS.filter((count) => count < rounds);
    this.#final = { folds, rounds };
    this.#heats =
      folds > 1
        ? [{ folds: Math.ceil(folds / 3), rounds, losses: [] }]
        : early.map((count) => ({ folds, rounds: count, losses: [] }));
  }

  get best(): Contender | undefined {
    return this.#contenders[0];
  }

  /**
   * Runs one more trial, unless all have been tried. No stage takes more than `stageMs`, so that
   * on a large table trials are compared by what they reach in equal time.
   */
  async next(isOver: () => boolean, stageMs: number): Promise<Trial | undefined> {
    const { folds, space, options, patience } = this.plan;
    const point = space.propose(this.#contenders.slice(0, LEADERS).map((each) => each.point));
    if (!point) return undefined;
    const start = performance.now();
    const params: Params = { ...options.params, ...space.paramsAt(point) };
    const attempt = new Attempt(this.call, folds, { ...options, params }, patience);
    const { outcome, reachedEnd } = await this.#race((stage) => {
      const end = performance.now() + stageMs;
      return attempt.run(stage, () => isOver() || performance.now() >= end);
    }, isOver);
    await attempt.dispose();

    const [metric, maximize] = this.#checkedMetric(attempt, outcome);
    const trial: Trial = {
      params,
      score: maximize ? -outcome.loss : outcome.loss,
      rounds: outcome.rounds,
      status: outcome.isCutShort ? 'interrupted' : reachedEnd ? 'complete' : 'dropped',
      elapsedMs: performance.now() - start,
    };
    this.metric = metric;
    if (reachedEnd) {
      this.#contenders.push({ ...outcome, trial, point, roundMs: attempt.roundMs });
      this.#contenders.sort((a, b) => a.loss - b.loss);
    }
    return trial;
  }

  async #race(run: (stage: Stage) => Promise<Outcome>, isOver: () => boolean) {
    // The first trial runs the last stage first, so that there is a result whenever time ends.
    const first = this.best ? undefined : await run(this.#final);
    if (first?.isCutShort) return { outcome: first, reachedEnd: true };
    for (const heat of this.#heats) {
      const outcome = await run(heat);
      const rank = heat.losses.filter((loss) => loss < outcome.loss).length;
      const passes = rank < Math.max(2, PASSING_SHARE * heat.losses.push(outcome.loss));
      if (first || (passes && !isOver())) continue;
      return { outcome: { ...outcome, isCutShort: isOver() }, reachedEnd: false };
    }
    return { outcome: first ?? (await run(this.#final)), reachedEnd: true };
  }

  #checkedMetric({ metric }: Attempt, { loss }: Outcome): [string, boolean] {
    if (!metric) throw new WasmboostError('INVALID_OPTION', 'tune needs a metric to improve.');
    if (!this.best && loss === Infinity) {
      const message = `${metric[0]} is undefined on the held-out rows, so trials cannot be compared.`;
      throw new WasmboostError('INVALID_DATA', `${message} Name another eval_metric.`);
    }
    return metric;
  }
}
