// The script of the worker that decodes Parquet. Only a page that reads Parquet loads it.

import { serveDecoder } from './input/parquet/decoder.js';
import { GREETING } from './protocol/messages.js';
import { crash, parentPort } from './worker/scope.js';

const port = parentPort();
serveDecoder(port, crash);
port.post(GREETING, []);
