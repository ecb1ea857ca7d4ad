import { runCall } from '../client/call.js';
import { type Model as ScoringModel, withImporter } from './model/index.js';

/**
 * A trained model. It scores synchronously on the calling thread, never changes, and needs no
 * disposal. It is the class of `wasmboost/predict`, and here also loads LightGBM's and CatBoost's files.
 */
export const Model = /* @__PURE__ */ withImporter((file) =>
  runCall({}, (call) => call.request('importModel', file)),
);

/** A trained model. */
export type Model = ScoringModel;
