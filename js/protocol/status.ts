/** How far a call has come. */
export interface Status {
  /** What the call is doing. */
  phase: 'reading' | 'binning' | 'training' | 'predicting';
  /** How many rounds the model has so far. */
  round: number;
  /** Rows handled in this phase. In training, each row counts once a round. */
  rows: number;
  /** The part of this phase that is done, from 0 to 1, where its size is known. */
  fraction?: number;
  /** The mean speed of this phase. */
  rowsPerSecond: number;
  /** Time since the call began. */
  elapsedMs: number;
  /** An estimate of the time left in this phase, once there is one. */
  remainingMs?: number;
  /** The size of the engine's WebAssembly memory. */
  memoryBytes: number;
  /** Bytes that this call has written to the cache and read from it. */
  bytesPaged: number;
}
