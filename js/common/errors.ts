import { mark, markOf } from './copies.js';
import { didYouMean } from './suggest.js';

/** The kind of a failure. Codes are stable from release to release; messages are not. */
export type ErrorCode =
  /** An option or parameter is unknown, of the wrong type or out of range. */
  | 'INVALID_OPTION'
  /** The rows cannot be read, or cannot serve the request. */
  | 'INVALID_DATA'
  /** A model file is truncated or inconsistent. */
  | 'INVALID_MODEL'
  /** XGBoost has this feature and wasmboost does not. */
  | 'UNSUPPORTED'
  /** A stored format is newer than this release. */
  | 'UNSUPPORTED_VERSION'
  /** A documented limit was passed. */
  | 'LIMIT_EXCEEDED'
  /** The request needs unbinned values that the data set did not keep. */
  | 'RAW_VALUES_NEEDED'
  /** A replayed source yielded other rows than the first time. */
  | 'SOURCE_CHANGED'
  /** Another call or tab is using the same pages or name. */
  | 'BUSY'
  /** The data set was disposed, or the engine that held it has ended. */
  | 'DISPOSED'
  /** Nothing is stored under that name. */
  | 'NOT_FOUND'
  /** The job does not fit in the memory that the platform grants. */
  | 'OUT_OF_MEMORY'
  /** The cache has no room left. */
  | 'QUOTA_EXCEEDED'
  /** The cache is absent or failed. */
  | 'STORAGE_FAILED'
  /** A stored page is gone or damaged. */
  | 'STORAGE_CORRUPT'
  /** A checkpoint was made with other data or parameters. */
  | 'CHECKPOINT_MISMATCH'
  /** Gradients or leaves stopped being finite. */
  | 'DIVERGED'
  /** Your iterator or callback threw; `cause` is what it threw. */
  | 'CALLBACK_FAILED'
  /** A URL or file could not be read. */
  | 'FETCH_FAILED'
  /** The WebAssembly or the worker could not be loaded. */
  | 'LOAD_FAILED'
  /** A worker died, or the WebAssembly trapped. After a worker, the next call starts afresh. */
  | 'ENGINE_CRASHED'
  /** `shutdown()` was called during the call. */
  | 'SHUT_DOWN';

/** The part of a message that tells a programmer what to set. A page can offer a control instead. */
export interface Advice {
  /** The option's name, such as `decimal`. */
  readonly option: string;
  /** The very words, so that they can be taken out of the message. */
  readonly text: string;
  /** The values that would do, where only the source knows them. */
  readonly choices?: readonly string[];
}

/** What caused a failure, and where in the data it lies. */
export interface ErrorDetails {
  /** What was thrown at first. */
  cause?: unknown;
  /** The line of the file, counted from 1. */
  line?: number;
  /** The name of the column. */
  column?: string;
  /** The part of the message that names an option. */
  advice?: Advice;
}

/** What src/wasm/errors.rs puts on an error. */
interface WasmFailure extends Error, ErrorDetails {
  code: ErrorCode;
  unknownName?: { given: string; known: string[] };
}

/** Every failure but an abort, which is a `DOMException` named `AbortError`. */
export class WasmboostError extends Error {
  override readonly name = 'WasmboostError';

  /** The kind of failure. */
  readonly code: ErrorCode;

  /** The line of the file at fault, counted from 1, if there is one. */
  readonly line?: number;

  /** The name of the column at fault, if there is one. */
  readonly column?: string;

  /** The option that would mend it, if it is about how a source is read. */
  readonly advice?: Advice;

  static {
    mark(this, 'WasmboostError');
  }

  /** @internal A handler of errors should not have to know which copy of the package threw. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this === WasmboostError) return markOf(value)?.name === 'WasmboostError';
    return Function.prototype[Symbol.hasInstance].call(this, value);
  }

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, details);
    this.code = code;
    this.line = details.line;
    this.column = details.column;
    this.advice = details.advice;
  }
}

/** Gives an error that Rust threw its class. Anything else comes back as it is. */
export function fromWasm(thrown: unknown): unknown {
  if (thrown instanceof WasmboostError || !(thrown instanceof Error)) return thrown;
  if (thrown.name !== 'WasmboostError' || !('code' in thrown)) return thrown;
  const { code, message, line, column, advice, unknownName } = thrown as WasmFailure;
  const hint = unknownName ? didYouMean(unknownName.given, unknownName.known) : '';
  return new WasmboostError(code, message + hint, { line, column, advice });
}

/** Like {@link fromWasm}, for an instance on the caller's thread, where a trap ends no worker. */
export function fromOwnWasm(thrown: unknown): unknown {
  if (!(thrown instanceof WebAssembly.RuntimeError)) return fromWasm(thrown);
  const message = 'The WebAssembly stopped, most likely because the model outgrew its memory.';
  return new WasmboostError('ENGINE_CRASHED', message, { cause: thrown });
}

/** Wraps what the user's code threw. `what` names that code: "onRound", "The source". */
export function callbackFailed(what: string, cause: unknown): WasmboostError {
  return new WasmboostError('CALLBACK_FAILED', `${what} threw: ${messageOf(cause)}`, { cause });
}

/** The text of anything that can be thrown. */
export function messageOf(thrown: unknown): string {
  if (typeof thrown !== 'object' || thrown === null) return String(thrown);
  return 'message' in thrown ? String(thrown.message) : 'an object with no message';
}
