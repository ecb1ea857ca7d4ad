export { Model, trainedModel, withImporter } from './model.js';
/** @internal Its module names the wasm glue, whose types are not shipped. */
export { setDefaultWasm } from './native.js';
export type * from './public-types.js';
