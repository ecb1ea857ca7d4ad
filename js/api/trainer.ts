import { type History, type Model, trainedModel } from './model/index.js';
import type { TrainOptions } from './train-options.js';
import type { Call } from '../client/call.js';
import { exposeMetric, exposeObjective } from './custom.js';
import { Data } from './data.js';
import type { Report, TrainerState } from '../protocol/messages.js';
import type { TrainingData } from './training-data.js';

const DEFAULT_CHECKPOINT_MS = 10_000;
const MOST_ROUNDS = 2 ** 31 - 1;

/** A run on the worker, which goes only as far as it is told. A call may have several. */
export class Trainer {
  /** Of every round so far, those from a checkpoint included. */
  readonly reports: Report[] = [];
  /** Whether its rounds are used up, or early stopping has ended it. */
  done = false;
  /** Each metric, and whether higher is better. Early stopping watches the last. */
  metrics: TrainerState['metrics'] = [];

  private constructor(
    private readonly call: Call,
    readonly id: number,
    private readonly dataWarnings: string[],
    private readonly checkpointName: string | undefined,
  ) {}

  /** Takes the rows from `rows`, and the rest from `options`. */
  static async start(call: Call, rows: TrainingData, options: TrainOptions): Promise<Trainer> {
    const { data, validation } = rows;
    const { params, rounds, earlyStoppingRounds, customObjective, customMetric } = options;
    const trainer = new Trainer(
      call,
      call.engine.newId(),
      data.info.warnings,
      options.checkpoint?.name,
    );
    const state = await call.request('startTrainer', {
      id: trainer.id,
      data: data.id,
      validation: validation instanceof Data ? validation.id : undefined,
      params,
      model: options.model?.save(),
      settings: {
        rounds,
        earlyStoppingRounds,
        holdOut: validation instanceof Data ? undefined : validation,
        positiveClass: options.positiveClass?.toString() ?? data.info.roles.positiveClass,
        scoresTrainingRows: options.trainMetrics ?? false,
      },
      objective: customObjective && exposeObjective(call, customObjective),
      metric: customMetric && exposeMetric(call, customMetric),
      checkpoint: options.checkpoint && {
        name: options.checkpoint.name,
        everyMs: Math.ceil(options.checkpoint.everyMs ?? DEFAULT_CHECKPOINT_MS),
        onMismatch: options.checkpoint.onMismatch ?? 'error',
      },
    });
    trainer.#update(state);
    return trainer;
  }

  /** Runs up to `rounds` rounds in one message: fewer, but one at least, if `budgetMs` runs out. */
  async advance(rounds: number, budgetMs = Infinity): Promise<Report[]> {
    const request = { trainer: this.id, rounds: Math.min(rounds, MOST_ROUNDS), budgetMs };
    return this.#update(await this.call.request('advance', request));
  }

  /** The rows that it holds out, and its predictions of them after the last round. */
  heldOut(): Promise<{ rows: Uint32Array; values: Float32Array }> {
    return this.call.request('heldOut', this.id);
  }

  /** Ends the run with its model, cut to the best round under early stopping. */
  async finish(): Promise<Model> {
    const { model, description, warnings } = await this.call.request('finish', this.id);
    const history = historyOf(this.reports);
    const record = { history, warnings: [...this.dataWarnings, ...warnings] };
    const result = trainedModel(model, description, record);
    if (this.checkpointName !== undefined)
      this.call.onSuccess(() => this.#deleteCheckpoint(result));
    return result;
  }

  /** Ends the run without a model. The end of its call does the same. */
  async dispose(): Promise<void> {
    await this.call.request('release', this.id);
  }

  /** The model matters more than a checkpoint that is left behind. */
  async #deleteCheckpoint(model: Model): Promise<void> {
    await this.call.commit('deleteCheckpoint', this.id).catch(() => {
      const name = JSON.stringify(this.checkpointName);
      // The caller has not seen the model yet.
      (model.warnings as string[]).push(`The checkpoint ${name} could not be deleted.`);
    });
  }

  #update({ reports, done, metrics }: TrainerState): Report[] {
    for (const report of reports) this.reports.push(report);
    [this.done, this.metrics] = [done, metrics];
    return reports;
  }
}

/** The sets that a round has scores for. */
export function scoredSets(report: Report | undefined): ('train' | 'validation')[] {
  return (['train', 'validation'] as const).filter((set) => report?.[set].length);
}

function historyOf(reports: Report[]): History {
  const seriesOf = (set: 'train' | 'validation') =>
    (reports[0]?.[set] ?? []).map(([name], index): [string, number[]] => [
      name,
      reports.map((report) => report[set][index]?.[1] ?? NaN),
    ]);
  return Object.fromEntries(
    scoredSets(reports[0]).map((set) => [set, Object.fromEntries(seriesOf(set))]),
  );
}
