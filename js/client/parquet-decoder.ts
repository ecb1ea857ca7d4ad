import { messageOf, WasmboostError } from '../common/errors.js';
import type { ParquetFile } from '../input/parquet/file.js';
import type { DecoderMethods, FileMethods } from '../input/parquet/messages.js';
import type { ColumnFilter } from '../input/views.js';
import { Channel, Moved } from '../protocol/channel.js';
import { startParquetThread } from './parquet-thread.js';
import type { Thread } from './thread.js';

/** How long a thread waits for the next pass or the next file before it ends. */
const SPARE_MS = 500;

/** A thread that decodes one Parquet file at a time, as the caller's thread sees it. */
export class ParquetDecoder {
  static #spare: ParquetDecoder | undefined;

  /** How many cells the wanted columns of the open file have. */
  cells = 0;

  readonly #channel: Channel<FileMethods, DecoderMethods>;
  #reading: { file: ParquetFile; signal: AbortSignal } | undefined;
  #hasEnded = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  private constructor(private readonly thread: Thread) {
    const crashed = (reason: unknown) => {
      const message = `The Parquet decoder failed (${messageOf(reason)}), perhaps for lack of memory.`;
      this.#end(new WasmboostError('ENGINE_CRASHED', message));
    };
    const slice = (start: number, end: number) => this.#slice(start, end);
    this.#channel = new Channel<FileMethods, DecoderMethods>(thread, { slice }, crashed);
    thread.watch(crashed);
  }

  /** Opens a file, which must be closed again. `signal` ends the thread, even in mid-column. */
  static async open(
    file: ParquetFile,
    wanted: ColumnFilter,
    signal: AbortSignal,
  ): Promise<ParquetDecoder> {
    const size = await file.size(signal);
    let decoder = ParquetDecoder.#spare;
    ParquetDecoder.#spare = undefined;
    decoder ??= new ParquetDecoder(await startParquetThread());
    clearTimeout(decoder.#timer);
    decoder.#reading = { file, signal };
    signal.addEventListener('abort', decoder.#abort);
    if (signal.aborted) decoder.#abort();
    decoder.cells = await decoder.request('open', [size, wanted]);
    return decoder;
  }

  /** One request at a time. A failure ends the thread, which may still be at work on the file. */
  async request<Name extends keyof DecoderMethods>(
    method: Name,
    args: Parameters<DecoderMethods[Name]>,
  ): Promise<ReturnType<DecoderMethods[Name]>> {
    this.thread.keepAlive(true);
    try {
      return await this.#channel.call(method, args);
    } catch (error) {
      this.#end(error as Error);
      throw error;
    } finally {
      this.thread.keepAlive(false);
    }
  }

  close(): void {
    this.#reading?.signal.removeEventListener('abort', this.#abort);
    this.#reading = undefined;
    if (this.#hasEnded) return;
    this.#channel.call('close', []).catch(() => {});
    if (ParquetDecoder.#spare) ParquetDecoder.#spare.#abort();
    ParquetDecoder.#spare = this;
    this.#timer = setTimeout(this.#abort, SPARE_MS);
    // A browser's timer is a number. Node's would keep the process running.
    this.#timer.unref?.();
  }

  async #slice(start: number, end: number): Promise<Moved<ArrayBuffer>> {
    if (!this.#reading) throw new WasmboostError('DISPOSED', 'The Parquet file was closed.');
    try {
      const bytes = await this.#reading.file.slice(start, end, this.#reading.signal);
      return new Moved(bytes, [bytes]);
    } catch (error) {
      // By way of the other thread, the error would lose its cause.
      this.#end(error as Error);
      throw error;
    }
  }

  readonly #abort = () => this.#end(new WasmboostError('DISPOSED', 'The Parquet file was closed.'));

  #end(reason: Error): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    if (ParquetDecoder.#spare === this) ParquetDecoder.#spare = undefined;
    this.#channel.close(reason);
    void this.thread.terminate();
  }
}
