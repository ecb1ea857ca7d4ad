import { messageOf, WasmboostError } from '../../common/errors.js';
import { Channel, type Handlers, Moved, type Port } from '../../protocol/channel.js';
import type { TablePiece } from '../pieces.js';
import type { DecodedRows, DecoderMethods, FileMethods } from './messages.js';
import { ParquetReader } from './reader.js';

/** Answers the requests to decode Parquet that come over `port`. */
export function serveDecoder(port: Port, onFault: (thrown: unknown) => void): void {
  let open:
    | {
        reader: ParquetReader;
        pieces?: AsyncIterator<TablePiece, void>;
        rows: AsyncIterator<DecodedRows, void>;
      }
    | undefined;

  const methods: Handlers<DecoderMethods> = {
    async open(size, wanted) {
      const slice = (start: number, end = size) =>
        start < end ? channel.call('slice', [start, end]) : new ArrayBuffer(0);
      const reader = await ParquetReader.open({ byteLength: size, slice }, wanted).catch(refuse);
      open = { reader, rows: reader.rows() };
      return reader.cells;
    },

    async nextBatches(spellsNested) {
      if (open) open.pieces ??= open.reader.pieces(spellsNested);
      const result = await open?.pieces?.next().catch(refuse);
      return result?.value
        ? new Moved(result.value.message.batches, result.value.transfer)
        : undefined;
    },

    nextRows: async () => (await open?.rows.next().catch(refuse))?.value ?? undefined,

    close: () => void (open = undefined),
  };
  const channel: Channel<DecoderMethods, FileMethods> = new Channel(port, methods, onFault);
}

function refuse(thrown: unknown): never {
  throw new WasmboostError('INVALID_DATA', `The Parquet file cannot be read: ${messageOf(thrown)}`);
}
