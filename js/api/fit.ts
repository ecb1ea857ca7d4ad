import { type Call, runCall } from '../client/call.js';
import type { Source } from '../input/index.js';
import type { AutoSettings, FitRequest, Preparing, Report, Trained } from '../protocol/messages.js';
import { exposeMetric, exposeObjective } from './custom.js';
import type { Dataset } from './dataset.js';
import { type History, type Model, trainedModel } from './model/index.js';
import { startWasm } from './model/native.js';
import { type Split, splitSettings } from './split.js';
import type { TrainOptions } from './train-options.js';
import { openTrainingData } from './training-data.js';

const DEFAULT_CHECKPOINT_MS = 10_000;

/** The options of `train`, `autoTrain`, `crossValidate` and `tune`, once they are checked. */
export interface FitOptions<Event> extends Omit<TrainOptions, 'onRound'> {
  folds?: Split & { count?: number };
  trials?: number;
  auto?: AutoSettings;
  preparing?: Preparing;
  /** Hears of each round or trial. `name` is its option's. */
  listener?: { name: string; hear(event: Event, stop: () => void): unknown };
}

/** What a fit's one request to the worker needs. */
export interface Fit {
  call: Call;
  request: FitRequest;
  dataWarnings: string[];
}

/** Reads the rows, and lets `send` make the request. What it returns shows later warnings too. */
export function runFit<Event, Result>(
  source: Source | Dataset,
  options: FitOptions<Event>,
  send: (fit: Fit) => Promise<[result: Result, warnings: readonly string[]]>,
): Promise<Result> {
  const began = performance.now();
  const { params, rounds, earlyStoppingRounds, timeLimitMs, trials, folds, checkpoint } = options;
  return runCall({ ...options, sources: [source, options.validation] }, async (call) => {
    const listener = exposeListener(call, options);
    const opening = openTrainingData(call, source, options);
    const [{ data, validation, holdOut }] = await Promise.all([opening, startWasm()]);
    const request: FitRequest = {
      ...{ id: call.engine.newId(), data: data.id, validation: validation?.id, params, listener },
      model: options.model?.save(),
      objective: options.customObjective && exposeObjective(call, options.customObjective),
      metric: options.customMetric && exposeMetric(call, options.customMetric),
      checkpoint: checkpoint && {
        name: checkpoint.name,
        everyMs: Math.ceil(checkpoint.everyMs ?? DEFAULT_CHECKPOINT_MS),
        restarts: checkpoint.onMismatch === 'restart',
      },
      settings: {
        ...{ rounds, earlyStoppingRounds, timeLimitMs, trials, holdOut, auto: options.auto },
        folds: folds && {
          ...splitSettings(folds),
          count: folds.count,
          by: data.info.roles.orderBy,
        },
        elapsedMs: performance.now() - began,
        positiveClass: options.positiveClass?.toString() ?? data.info.roles.positiveClass,
        scoresTrainingRows: options.trainMetrics ?? false,
      },
    };
    const [result, warnings] = await send({ call, request, dataWarnings: data.info.warnings });
    call.onSuccess(async () => {
      // The result matters more than these steps, and the caller has not seen it yet.
      const late = await call.commit('commitFit', request.id).catch(() => []);
      if (late.length > 0) (warnings as string[]).push(...late);
    });
    return result;
  });
}

export function modelOf({ dataWarnings }: Fit, trained: Trained): Model {
  const { model, description, history, warnings } = trained;
  const record = { history: historyOf(history), warnings: [...dataWarnings, ...warnings] };
  return trainedModel(model, description, record);
}

/** The sets that a round has scores for. */
export function scoredSets(report: Report | undefined): ('train' | 'validation')[] {
  return (['train', 'validation'] as const).filter((set) => report?.[set].length);
}

/** Also passes `stopSignal` on. The listener's answer is whether to stop. */
function exposeListener<Event>(call: Call, { listener, stopSignal }: FitOptions<Event>) {
  // A call that has ended has nothing left to stop.
  const interrupt = () => void call.request('stop', undefined).catch(() => {});
  if (stopSignal?.aborted) interrupt();
  stopSignal?.addEventListener('abort', interrupt);
  call.onClose(() => stopSignal?.removeEventListener('abort', interrupt));
  if (!listener) return undefined;

  let [isStopped, isListening] = [false, false];
  const stop = () => {
    isStopped = true;
    if (!isListening) interrupt();
  };
  return call.expose(async (event: Event) => {
    isListening = true;
    await call.callUser(listener.name, () => listener.hear(event, stop));
    isListening = false;
    return isStopped || stopSignal?.aborted === true;
  });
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
