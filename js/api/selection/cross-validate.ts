import type { Dataset } from '../dataset.js';
import { type Call, runCall } from '../../client/call.js';
import { startWasm } from '../model/native.js';
import { Trainer } from '../trainer.js';
import { openTrainingData } from '../training-data.js';
import { WasmboostError } from '../../common/errors.js';
import type { Source } from '../../input/index.js';
import type { Model } from '../model/index.js';
import { type Rules, aFunction, anInteger, checkOptions } from '../../common/options.js';
import { snapshot } from '../snapshot.js';
import type { TrainOptions } from '../train-options.js';
import {
  type Folds,
  asFolds,
  holdOuts,
  lossAt,
  scoresAt,
  someFolds,
  summarise,
  trainRulesWithout,
} from './folds.js';

/** A metric over the folds. Folds in which it is undefined are left out. */
export interface Spread {
  /** The mean of the folds' scores. */
  mean: number;
  /** Their standard deviation, dividing by the number of folds as `xgboost.cv` does. */
  std: number;
}

/** What the `onRound` of `crossValidate` is told. */
export interface FoldsEvent {
  /** How many rounds every fold has run. */
  round: number;
  /** This round's held-out scores, such as `metrics.auc.mean`. */
  metrics: Record<string, Spread>;
  /** Ends the run after this round; `crossValidate` resolves with the results so far. */
  stop: () => void;
}

/** Options of `crossValidate`. Early stopping watches the mean over the folds. */
export interface CrossValidateOptions extends Omit<
  TrainOptions,
  'validation' | 'checkpoint' | 'trainMetrics' | 'onRound'
> {
  /** How many folds, and how they are drawn; 5 by default. */
  folds?: number | Folds;
  /** Called when every fold has finished a round, and awaited. */
  onRound?: (event: FoldsEvent) => unknown;
}

/** What `crossValidate` found. */
export interface CrossValidation {
  /** The round that `metrics` and `predictions` are of: under early stopping, the best. */
  rounds: number;
  /** Each metric's held-out scores in that round, with that of each fold. */
  metrics: Record<string, Spread & { folds: number[] }>;
  /** Each metric in every round that was run. */
  history: Record<string, { mean: number[]; std: number[] }>;
  /**
   * Each row's prediction by the model that did not train on it, laid out as by `predict`.
   * `NaN` for a row that no fold held out: one of weight 0, or the first of an ordered split.
   */
  predictions: Float32Array;
  /** The fold that held out each row, or -1. */
  fold: Int32Array;
  /** A classifier's labels, as in `Model.classes`. */
  classes: Model['classes'];
  /** What you should know about the data or the scores. */
  warnings: string[];
}

const rules: Rules<CrossValidateOptions> = {
  ...trainRulesWithout('validation', 'checkpoint', 'trainMetrics'),
  rounds: anInteger(1),
  folds: someFolds,
  onRound: aFunction,
};

/**
 * Trains one model for each fold of the rows, and scores it on the rows that it did not see.
 * The folds share one binned data set.
 *
 * @example
 * const { metrics } = await crossValidate(csv(file), { label: 'species', folds: 5 });
 */
export async function crossValidate(
  source: Source | Dataset,
  options: CrossValidateOptions = {},
): Promise<CrossValidation> {
  checkOptions(options, rules);
  options = snapshot(options);
  const deadline = performance.now() + (options.timeLimitMs ?? Infinity);
  const folds = asFolds(options.folds);
  const training = { ...options, onRound: undefined, earlyStoppingRounds: undefined };
  return runCall({ ...options, sources: [source] }, async (call) => {
    const opening = openTrainingData(call, source, training, folds.groupBy);
    const [{ data }] = await Promise.all([opening, startWasm()]);
    const trainers: Trainer[] = [];
    for (const validation of holdOuts(folds)) {
      trainers.push(await Trainer.start(call, { data, validation }, training));
    }
    const { rounds, heldOut } = await runRounds(call, trainers, options, deadline);
    const scores = scoresOf(trainers, rounds);
    const model = await trainers[0]?.finish();
    return {
      rounds,
      ...scores,
      ...outOfFold(heldOut, data.info.rows),
      classes: model?.classes ?? [],
      warnings: [...(model?.warnings ?? []), ...undefinedScores(scores.metrics)],
    };
  });
}

type HeldOut = Awaited<ReturnType<Trainer['heldOut']>>[];

/** Advances the folds together. Returns the round to report, and its predictions. */
async function runRounds(
  call: Call,
  trainers: Trainer[],
  { earlyStoppingRounds: patience, onRound, stopSignal }: CrossValidateOptions,
  deadline: number,
): Promise<{ rounds: number; heldOut: HeldOut }> {
  if (patience !== undefined && trainers[0]?.metrics.length === 0) {
    throw new WasmboostError('INVALID_OPTION', 'earlyStoppingRounds needs a metric to watch.');
  }
  const heldOut = () => Promise.all(trainers.map((trainer) => trainer.heldOut()));
  let best: { rounds: number; loss: number; heldOut: HeldOut } | undefined;
  const run = { round: 0, isOver: false };
  const stop = () => void (run.isOver = true);
  while (!run.isOver) {
    await Promise.all(trainers.map((trainer) => trainer.advance(1)));
    const round = ++run.round;
    if (patience !== undefined) {
      // DART changes earlier trees, so a round's predictions cannot be had later.
      const loss = lossAt(trainers, round);
      if (loss < (best?.loss ?? Infinity)) best = { rounds: round, loss, heldOut: await heldOut() };
      if (round - (best?.rounds ?? 0) >= patience) stop();
    }
    if (onRound) {
      const metrics = byMetric(trainers, (metric) => summarise(scoresAt(trainers, round, metric)));
      await call.callUser('onRound', () => onRound({ round, metrics, stop }));
    }
    if (trainers[0]?.done || stopSignal?.aborted || performance.now() >= deadline) stop();
  }
  return best ?? { rounds: run.round, heldOut: await heldOut() };
}

function byMetric<T>(trainers: Trainer[], value: (metric: number) => T): Record<string, T> {
  const names = trainers[0]?.metrics ?? [];
  return Object.fromEntries(names.map(([name], metric) => [name, value(metric)]));
}

function scoresOf(trainers: Trainer[], round: number) {
  const reports = trainers[0]?.reports ?? [];
  return {
    metrics: byMetric(trainers, (metric) => {
      const folds = scoresAt(trainers, round, metric);
      return { ...summarise(folds), folds };
    }),
    history: byMetric(trainers, (metric) => {
      const spreads = reports.map((_, index) => summarise(scoresAt(trainers, index + 1, metric)));
      return { mean: spreads.map(({ mean }) => mean), std: spreads.map(({ std }) => std) };
    }),
  };
}

function outOfFold(heldOut: HeldOut, rowCount: number) {
  const width = heldOut[0] ? heldOut[0].values.length / heldOut[0].rows.length : 1;
  const predictions = new Float32Array(rowCount * width).fill(NaN);
  const fold = new Int32Array(rowCount).fill(-1);
  for (const [index, { rows, values }] of heldOut.entries()) {
    rows.forEach((row, place) => {
      fold[row] = index;
      for (let output = 0; output < width; output++) {
        predictions[row * width + output] = values[place * width + output] ?? NaN;
      }
    });
  }
  return { predictions, fold };
}

function undefinedScores(metrics: CrossValidation['metrics']): string[] {
  return Object.entries(metrics).flatMap(([name, { folds }]) => {
    const count = folds.filter(Number.isNaN).length;
    const where = `${count} of ${folds.length} folds`;
    return count > 0 ? [`${name} is undefined in ${where}, which its mean leaves out.`] : [];
  });
}
