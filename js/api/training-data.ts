import { Dataset, refuseReadingOptions, useDataset } from './dataset.js';
import { WasmboostError } from '../common/errors.js';
import { type Source, isSingleTable } from '../input/index.js';
import { formatOf } from '../input/tables.js';
import { isHoldOut } from './snapshot.js';
import { type Split, splitSettings } from './split.js';
import type { TrainOptions } from './train-options.js';
import type { Call } from '../client/call.js';
import { type Data, readData } from './data.js';
import type { HoldOut, Preparing } from '../protocol/messages.js';

/** The rows of a run. They last as long as its call. */
export interface TrainingData {
  data: Data;
  validation?: Data;
  holdOut?: HoldOut;
}

/** Checks the parameters, and then reads the training rows and any validation rows. */
export async function openTrainingData(
  call: Call,
  source: Source | Dataset,
  options: TrainOptions & { preparing?: Preparing; folds?: Split },
): Promise<TrainingData> {
  // Data sets are taken hold of before the first await, after which the user may dispose of them.
  const { validation } = options;
  refuseUnlabelled(options);
  const split = isHoldOut(validation) ? validation : (options.folds ?? {});
  const settings = splitSettings(split);
  const held = validation instanceof Dataset ? useDataset(call, validation) : undefined;
  const data = await (source instanceof Dataset
    ? adopt(call, source, options, split)
    : readForTraining(call, source, options, split));

  if (validation === undefined || validation instanceof Dataset) return { data, validation: held };
  if (typeof validation === 'number' || isHoldOut(validation)) {
    const fraction = typeof validation === 'number' ? validation : validation.fraction;
    return { data, holdOut: { fraction, ...settings } };
  }
  const reading = { reference: data, forScoring: true };
  return {
    data,
    validation: await readData(call, validation, validationOptions(options), reading),
  };
}

/** An array of labels belongs to the training rows, and only a matrix carries its own. */
function refuseUnlabelled({ label, validation }: TrainOptions): void {
  if (typeof label !== 'object' || typeof validation !== 'object') return;
  if (validation instanceof Dataset || isHoldOut(validation)) return;
  if (!isSingleTable(validation) || formatOf(validation) !== undefined) return;
  throw new WasmboostError(
    'INVALID_OPTION',
    'label holds the training labels, so the validation table has none. Pass it as ' +
      'await Dataset.from(table, { label: itsLabels, storage: { keepRaw: true } }).',
  );
}

async function adopt(call: Call, dataset: Dataset, options: TrainOptions, { groupBy, by }: Split) {
  refuseReadingOptions(options);
  const data = useDataset(call, dataset);
  if (groupBy !== undefined && groupBy !== data.info.roles.group) {
    const message = `To split a Dataset by "${groupBy}", build it with group: "${groupBy}".`;
    throw new WasmboostError('INVALID_OPTION', message);
  }
  if (by !== undefined && by !== data.info.roles.orderBy) {
    const message = `To order a Dataset by "${by}", build it with orderBy: "${by}".`;
    throw new WasmboostError('INVALID_OPTION', message);
  }
  await call.request('checkParams', options.params);
  return data;
}

async function readForTraining(
  call: Call,
  source: Source,
  options: TrainOptions & { preparing?: Preparing },
  { groupBy, by }: Split,
) {
  const { group = groupBy, model, storage, preparing } = options;
  if (groupBy !== undefined && group !== groupBy) {
    const message = 'groupBy cannot differ from group: the rows of a query always stay together.';
    throw new WasmboostError('INVALID_OPTION', message);
  }
  const needs = await call.request('checkParams', options.params);
  const maxBin = options.maxBin ?? needs.maxBin;
  if (needs.maxBin !== undefined && needs.maxBin !== maxBin) {
    const message = `maxBin is ${maxBin}, but params.max_bin is ${needs.maxBin}. Give only one.`;
    throw new WasmboostError('INVALID_OPTION', message);
  }
  // An earlier model's thresholds need not be these rows' cuts.
  const keepRaw = storage?.keepRaw === true || needs.needsRaw || model !== undefined;
  const bins = maxBin ?? (model?.params.max_bin as number | undefined);
  const reading = {
    ...options,
    group,
    orderBy: by,
    maxBin: bins,
    storage: { ...storage, keepRaw },
  };
  const reference = model?.save() ?? (await earlierModel(call, options));
  return readData(call, source, reading, { reference, preparing });
}

/** A run that may start over must not be bound to the columns of the one before. */
async function earlierModel(call: Call, { checkpoint }: TrainOptions) {
  if (!checkpoint || checkpoint.onMismatch === 'restart') return undefined;
  return call.request('earlierModel', checkpoint.name);
}

/** Columns have the same roles as in training. Arrays of values belong to the training rows. */
function validationOptions(options: TrainOptions): TrainOptions {
  const names = <T>(role: T) => (typeof role === 'string' ? role : undefined);
  const { label, labelColumns, labelLower, labelUpper, weight, baseMargin, group } = options;
  const hasMarginColumns = Array.isArray(baseMargin) && typeof baseMargin[0] === 'string';
  return {
    ...{ label: names(label), labelColumns, labelLower, labelUpper },
    ...{ weight: names(weight), group: names(group) },
    baseMargin: hasMarginColumns ? baseMargin : names(baseMargin),
    storage: { ...options.storage, name: undefined },
  };
}
