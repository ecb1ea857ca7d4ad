import { existsSync } from 'node:fs';
import {
  type AutoTrainOptions,
  type Model,
  type Params,
  type Source,
  type Split,
  type Status,
  type TrainOptions,
  autoTrain,
  train,
} from '../../index.js';
import { columnOptions } from '../columns.js';
import { type General, command } from '../command.js';
import { usage } from '../failure.js';
import { type Values, firstGiven, refuseTogether } from '../flags.js';
import { openInputs } from '../input.js';
import { bytes, count, figure, paragraphs, table, wrap } from '../layout.js';
import { modelFlags, modelFormatOf, openModel, openModelOutput } from '../models.js';
import { progressBar } from '../progress.js';
import { modelData, modelLines, reportData, reportLines } from '../report.js';
import { onFirstSignal } from '../signals.js';
import { checkFileFlags, sourceOf } from '../sources.js';
import { tell } from '../terminal.js';
import { boosterFlags, searchFlags, splitFlags, trainFlags } from './train-flags.js';

type TrainValues = Values<typeof trainFlags> & General;

const description = {
  summary: 'Find a good model for a table, and report how good',
  synopsis: '[FILE...] --label NAME',
  details:
    'Searches for a good model of one column, saves it as an XGBoost file, and prints its scores ' +
    'on rows that it did not learn from. With --params, it trains one booster with just those ' +
    'parameters. Ctrl-C ends either early, and saves the best model so far.',
  examples: [
    'sales.csv --label churned --out model.ubj',
    'sales.xlsx --label amount --order-by day --ignore note --time-limit 2m',
    'sales.csv --label churned --params params.json --validation 0.2 --early-stopping 20',
  ],
};

export const trainCommand = command(description, trainFlags, async (paths, values) => {
  checkTrainFlags(values);
  const { out = unusedName(), validation, withThreshold } = values;
  const format = modelFormatOf(out) ?? 'ubj';
  if (format === 'onnx') throw usage('Save the model as .ubj, which convert turns into ONNX.');

  const inputs = await openInputs(paths);
  const heldOut = typeof validation === 'string' ? await openInputs([validation]) : undefined;
  checkFileFlags([...inputs, ...(heldOut ?? [])], values);
  const start =
    values.continue === undefined ? undefined : await openModel(values.continue, values);
  const output = openModelOutput(out, format, values.json);
  const source = await sourceOf(inputs, values);
  const shared = { ...sharedOptions(values), ...stoppable(values) };
  const trained = values.params
    ? await train(source, {
        ...shared,
        ...boosterOptions(values, heldOut && (await sourceOf(heldOut, values))),
        model: start,
      })
    : await autoTrain(source, { ...shared, ...searchOptions(values) });

  // A threshold that does not fit is no reason to lose the work.
  const isIdle = withThreshold !== undefined && trained.threshold === undefined;
  const model =
    withThreshold === undefined || isIdle ? trained : trained.withThreshold(withThreshold);
  const file = model.save({ format });
  await output.write(file);
  output.finish();

  const { report } = model;
  const scores = validationScores(trained, start);
  const stopped = shared.stopSignal.aborted;
  const isPrinted = output.path !== undefined && !values.quiet;
  const lines = paragraphs(
    modelLines(model),
    report ? reportLines(report) : scoreLines(model, scores),
  );
  const saved = stopped ? 'Stopped early, and saved the best model so far' : 'Saved the model';
  const found = new Set(report?.findings.map(({ message }) => message));
  const warnings = model.warnings.filter((warning) => !isPrinted || !found.has(warning));
  if (isIdle) {
    warnings.push('--with-threshold was not used: it needs probabilities of two classes.');
  }
  return {
    data: {
      out,
      bytes: file.length,
      stopped,
      model: modelData(model),
      report: reportData(report),
      validation: scores,
    },
    lines: isPrinted ? lines : [],
    warnings,
    done: output.path && `${saved} as ${out} (${bytes(file.length)}).`,
  };
});

function checkTrainFlags(values: TrainValues): void {
  const { params, validation } = values;
  if (!firstGiven(values, { label: true, labelColumns: true, labelLower: true, continue: true })) {
    throw usage('Name the column to predict with --label. "wasmboost inspect" lists the columns.');
  }
  const stray = firstGiven(values, params ? searchFlags : boosterFlags);
  if (stray && !params) {
    throw usage(`${stray} is for one booster, not for the search. Add --params, if only as {}.`);
  }
  if (stray) {
    const other = stray === '--threshold' ? 'Use --with-threshold' : 'To search, use --auto-params';
    throw usage(`${stray} is for the search, which --params turns off. ${other}.`);
  }
  const split = params && typeof validation !== 'number' && firstGiven(values, splitFlags);
  if (split) throw usage(`${split} needs a share to hold out, such as --validation 0.2.`);
  const ofModel = values.continue === undefined && firstGiven(values, modelFlags);
  if (ofModel) throw usage(`${ofModel} applies only to the model of --continue.`);
  refuseTogether(values, 'costs', 'threshold');
}

function unusedName(): string {
  let name = 'model.ubj';
  for (let number = 2; existsSync(name); number++) name = `model-${number}.ubj`;
  return name;
}

function sharedOptions(values: TrainValues) {
  const { positiveClass, maxBin, timeLimit, memoryLimit, checkpoint, seed, objective } = values;
  const metric = values.params && values.metric;
  const named = Object.entries({ seed, objective, eval_metric: metric }).filter(
    (it) => it[1] !== undefined,
  );
  return {
    ...columnOptions(values),
    ...{ positiveClass, maxBin, timeLimitMs: timeLimit, storage: { memoryLimit } },
    params: { ...(values.params ?? values.autoParams), ...Object.fromEntries(named) } as Params,
    checkpoint: checkpoint === undefined ? undefined : { name: checkpoint },
  };
}

function splitOf({ split, orderBy, groupBy, gap }: TrainValues): Split {
  return { split, by: orderBy, groupBy, gap };
}

function searchOptions(values: TrainValues): AutoTrainOptions {
  return {
    effort: values.effort,
    metric: values.metric as AutoTrainOptions['metric'],
    threshold: values.threshold ?? values.costs,
    folds: { count: values.folds, ...splitOf(values) },
    prepare: values.noPrepare && false,
    maxModelBytes: values.maxModelSize,
  };
}

function boosterOptions(values: TrainValues, heldOut: Source | undefined): TrainOptions {
  const { rounds, validation, earlyStopping } = values;
  return {
    rounds,
    validation:
      typeof validation === 'number' ? { fraction: validation, ...splitOf(values) } : heldOut,
    earlyStoppingRounds: earlyStopping,
    trainMetrics: false,
  };
}

/** While rows are still being read there is no model to keep, so Ctrl-C just ends the program. */
function stoppable({ quiet }: General) {
  const stopping = new AbortController();
  const draw = progressBar(quiet);
  const stop = () => {
    tell('Finishing the best model so far. Press Ctrl-C again to give it up.');
    stopping.abort();
  };
  const onProgress = (status: Status) => {
    if (status.phase === 'training') onFirstSignal(stop);
    if (!stopping.signal.aborted) draw?.(status);
  };
  return { stopSignal: stopping.signal, onProgress };
}

/** Those of the model's last round, which early stopping may have made an earlier one of the run. */
function validationScores({ history, rounds }: Model, start: Model | undefined) {
  const round = rounds - (start?.rounds ?? 0) - 1;
  const scores = Object.entries(history.validation ?? {}).map(
    ([name, all]) => [name, all.at(round) ?? NaN] as const,
  );
  return scores.length > 0 ? Object.fromEntries(scores) : undefined;
}

function scoreLines({ rounds }: Model, scores: Record<string, number> | undefined): string[] {
  if (!scores) {
    return wrap('No rows were held out. To score it, use --validation or "wasmboost evaluate".');
  }
  const rows = Object.entries(scores).map(([name, value]) => [name, figure(value)]);
  return [
    `Scores on the validation rows, after ${count(rounds, 'round')}:`,
    '',
    ...table([['Metric', 'Model'], ...rows], 'lr'),
  ];
}
