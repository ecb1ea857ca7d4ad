import type { Dataset } from '../dataset.js';
import { type Call, runCall } from '../../client/call.js';
import { startWasm } from '../model/native.js';
import { Trainer } from '../trainer.js';
import { type TrainingData, openTrainingData } from '../training-data.js';
import { WasmboostError } from '../../common/errors.js';
import type { Source } from '../../input/index.js';
import { checkOptions } from '../../common/options.js';
import type { Params } from '../params.js';
import { snapshot } from '../snapshot.js';
import type { Status } from '../../protocol/status.js';
import { asFolds, holdOuts } from './folds.js';
import { type Contender, Search, type SearchPlan } from './search.js';
import { SearchSpace, isUnset } from './space.js';
import { type Trial, type TuneOptions, type Tuning, tuneRules } from './tune-options.js';

const DEFAULT_TRIALS = 30;
const DEFAULT_ROUNDS = 2000;
const DEFAULT_PATIENCE = 20;

/** Small tables need folds to tell trials apart; large ones need long steps to finish a trial. */
const BY_SIZE = [
  { mostRows: 5_000, folds: 5, eta: 0.1 },
  { mostRows: 30_000, folds: 3, eta: 0.1 },
  { mostRows: 100_000, folds: 1, eta: 0.1 },
] as const;
const LARGE = { folds: 1, eta: 0.2 };
/** For a time limit in which even the first trial cannot finish. */
const HURRIED = { folds: 1, eta: 0.3 };
const HELD_OUT_FRACTION = 0.2;

/** The final fit divides `eta` by the first of these that there is time for. */
const REFINEMENTS = [4, 2, 1];
/** All the rows bear this many more rounds than a fold's share of them. */
const MORE_ROUNDS = 1.1;
/** A round on all the rows is allowed this many times the cost of a round on a fold. */
const ROUND_ALLOWANCE = 1.6;
/** The most of the time limit for the final fit, and for one stage of a trial. */
const FIT_SHARE = 0.35;
const STAGE_SHARE = 0.15;
/** Time for saving the model and handing it over. */
const HANDOVER_SHARE = 0.02;

/**
 * Searches for good parameters by validation, dropping poor trials early, and then fits the best
 * to all the rows.
 *
 * @example
 * const { model, params } = await tune(csv(file), { label: 'species', timeLimitMs: 20_000 });
 */
export async function tune(source: Source | Dataset, options: TuneOptions = {}): Promise<Tuning> {
  checkOptions(options, tuneRules);
  options = snapshot(options);
  if (options.folds !== undefined && options.validation !== undefined) {
    throw new WasmboostError('INVALID_OPTION', 'Give either folds or validation, not both.');
  }
  const budget = new Budget(options);
  const { onProgress } = options;
  const report = onProgress && ((status: Status) => onProgress(budget.overall(status)));
  const sources = [source, options.validation];
  return runCall({ ...options, sources, onProgress: report }, async (call) => {
    const { groupBy } = asFolds(options.folds);
    const opening = openTrainingData(call, source, options, groupBy);
    const [rows] = await Promise.all([opening, startWasm()]);
    const { best, metric, plan } = await runTrials(call, rows, budget, options);

    const fit = planFit(best, options, options.stopSignal?.aborted ? 0 : budget.leftMs);
    const trainer = await Trainer.start(call, { data: rows.data }, { ...plan.options, ...fit });
    do await trainer.advance(Infinity, budget.leftMs);
    while (!trainer.done && budget.leftMs > 0);
    const model = await trainer.finish();
    budget.isSpent = true;
    const [{ trials }, rounds] = [budget, trainer.reports.length];
    return { model, params: fit.params, rounds, metric, score: best.trial.score, trials };
  });
}

/** The time and the trials that a call may use. */
class Budget {
  readonly limitMs: number;
  readonly mostTrials: number;
  readonly trials: Trial[] = [];
  isSpent = false;
  readonly #start = performance.now();

  constructor({ timeLimitMs, trials }: TuneOptions) {
    this.limitMs = timeLimitMs ?? Infinity;
    this.mostTrials = trials ?? (timeLimitMs === undefined ? DEFAULT_TRIALS : Infinity);
  }

  get leftMs(): number {
    return this.limitMs * (1 - HANDOVER_SHARE) - (performance.now() - this.#start);
  }

  /** The engine knows of one run at a time. This tells of the whole search instead. */
  overall(status: Status): Status {
    if (status.phase !== 'training') return status;
    // The final fit counts as one more trial.
    const tried = this.trials.length / (this.mostTrials + 1);
    const used = Math.max(status.elapsedMs / this.limitMs, tried);
    const fraction = this.isSpent || !(used < 1) ? 1 : used;
    const remainingMs = fraction > 0 ? status.elapsedMs * (1 / fraction - 1) : undefined;
    return { ...status, fraction, remainingMs };
  }
}

/** The user's own `folds`, `validation` and `eta` come before those of `pace`. */
function planSearch(
  { data, validation }: TrainingData,
  options: TuneOptions,
  pace: typeof LARGE,
): SearchPlan {
  const { count = pace.folds, split } = asFolds(options.folds);
  const parts = count > 1 ? holdOuts({ count, split }) : [{ fraction: HELD_OUT_FRACTION, split }];
  const params = withFixedSeed(options.params ?? {});
  const hasCategories = data.info.columns.some(({ type }) => type === 'category');
  return {
    folds: (validation ? [validation] : parts).map((part) => ({ data, validation: part })),
    space: new SearchSpace(params, hasCategories, Number(params.seed ?? params.random_state ?? 0)),
    patience: options.earlyStoppingRounds ?? DEFAULT_PATIENCE,
    options: {
      ...options,
      params: setsEta(params) ? params : { ...params, eta: pace.eta },
      rounds: options.rounds ?? DEFAULT_ROUNDS,
      earlyStoppingRounds: undefined,
    },
  };
}

/** Draws a random seed once, so that the parameters returned repeat the model. */
function withFixedSeed(params: Params): Params {
  const [seed] = crypto.getRandomValues(new Uint32Array(1));
  const names = (['seed', 'random_state'] as const).filter((name) => params[name] === 'random');
  return { ...params, ...Object.fromEntries(names.map((name) => [name, seed])) };
}

function setsEta(params: Params | undefined): boolean {
  return !isUnset(params?.eta) || !isUnset(params?.learning_rate);
}

async function runTrials(call: Call, rows: TrainingData, budget: Budget, options: TuneOptions) {
  const pace = BY_SIZE.find(({ mostRows }) => rows.data.info.rows <= mostRows) ?? LARGE;
  let search = new Search(call, planSearch(rows, options, pace));
  const { onTrial, stopSignal } = options;
  let isStopped = false;
  const stop = () => void (isStopped = true);
  const isOver = () => {
    const { best } = search;
    const fitMs = best ? fitCostMs(best, planFit(best, options, Infinity).rounds) : Infinity;
    const isLate = budget.leftMs < Math.min(fitMs, FIT_SHARE * budget.limitMs);
    return isStopped || isLate || stopSignal?.aborted === true;
  };
  for (;;) {
    const trial = await search.next(isOver, STAGE_SHARE * budget.limitMs);
    const { best, metric, plan } = search;
    if (!best) throw new Error('The first trial always reaches the last stage.');
    if (!trial) return { best, metric, plan };
    const finished = budget.trials.push(trial);
    const event = { trial, best: best.trial, finished, metric, stop };
    await call.callUser('onTrial', () => onTrial?.(event));
    if (finished >= budget.mostTrials || isOver()) return { best, metric, plan };
    if (finished === 1 && best.isCutShort) {
      const hurried = planSearch(rows, options, HURRIED);
      const isQuicker = hurried.folds.length < plan.folds.length || !setsEta(options.params);
      if (isQuicker) search = new Search(call, hurried);
    }
  }
}

function fitCostMs(best: Contender, rounds: number): number {
  return rounds * best.roundMs * ROUND_ALLOWANCE;
}

/** Takes smaller steps and more of them where time allows, which nearly always predicts better. */
function planFit(best: Contender, options: TuneOptions, leftMs: number) {
  const { params } = best.trial;
  const mostRounds = options.rounds ?? DEFAULT_ROUNDS;
  const roundsFor = (factor: number) => Math.ceil(best.rounds * MORE_ROUNDS * factor);
  const fits = (factor: number) =>
    roundsFor(factor) <= mostRounds && fitCostMs(best, roundsFor(factor)) <= leftMs;
  const factor = REFINEMENTS.find(fits) ?? 1;
  // A trial that was still improving gains more from going further than from smaller steps.
  const further = best.isImproving ? Math.min(factor, 2) : 1;
  const finer = setsEta(options.params) ? 1 : factor / further;
  return {
    params: finer > 1 ? { ...params, eta: Number(params.eta) / finer } : params,
    rounds: Math.min(mostRounds, roundsFor(further * finer)),
  };
}
