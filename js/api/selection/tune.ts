import { WasmboostError } from '../../common/errors.js';
import { checkOptions } from '../../common/options.js';
import type { Source } from '../../input/index.js';
import type { Chosen, TrialEnd, TrialRecord } from '../../protocol/messages.js';
import type { Dataset } from '../dataset.js';
import { withEstimatorParams } from '../estimator-params.js';
import { modelOf, runFit } from '../fit.js';
import type { Params } from '../params.js';
import { snapshot } from '../snapshot.js';
import { asFolds } from './folds.js';
import { type TuneOptions, type Tuning, tuneRules } from './tune-options.js';

/**
 * Searches for good parameters by validation, dropping poor trials early, and then fits the best
 * to all the rows.
 *
 * @example
 * const { model, params } = await tune(csv(file), { label: 'species', timeLimitMs: 20_000 });
 */
export async function tune(source: Source | Dataset, options: TuneOptions = {}): Promise<Tuning> {
  options = withEstimatorParams(options);
  checkOptions(options, tuneRules);
  options = snapshot(options);
  const { params, folds, validation, onTrial } = options;
  if (folds !== undefined && validation !== undefined) {
    throw new WasmboostError('INVALID_OPTION', 'Give either folds or validation, not both.');
  }
  const trialOf = (trial: TrialRecord) => ({ ...trial, params: withChosen(params, trial.params) });
  const listener = onTrial && {
    name: 'onTrial',
    hear: (event: TrialEnd, stop: () => void) =>
      onTrial({ ...event, trial: trialOf(event.trial), best: trialOf(event.best), stop }),
  };
  return runFit(source, { ...options, folds: asFolds(folds), listener }, async (fit) => {
    const { search, ...trained } = await fit.call.request('tune', fit.request);
    const tuning: Tuning = {
      ...search,
      model: modelOf(fit, trained),
      params: withChosen(params, search.params),
      rounds: trained.history.length,
      trials: search.trials.map(trialOf),
    };
    return [tuning, tuning.model.warnings];
  });
}

/** A seed that was drawn takes the place of `'random'`, under whichever name that had. */
function withChosen(given: Params | undefined, chosen: Chosen): Params {
  const { seed, ...others } = Object.fromEntries(chosen);
  const names = (['seed', 'random_state'] as const).filter((name) => given?.[name] === 'random');
  return { ...given, ...Object.fromEntries(names.map((name) => [name, seed])), ...others };
}
