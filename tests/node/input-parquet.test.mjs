// Where the bytes of a Parquet file come from, and how reading them ends.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { parquet } from 'wasmboost/parquet';
import { runPython, temporaryFolder } from '../support/index.mjs';
import { assertSameModel, fit, refuses } from './input.mjs';

const folder = temporaryFolder();
await runPython(new URL('write_columnar.py', import.meta.url), { args: [folder] });
const read = (name) => readFileSync(join(folder, `${name}.parquet`));

const wide = read('wide');
const options = { features: ['x0', 'x20'] };
const expected = await fit(parquet(wide), options);

/** Serves `wide` as `answer` says, and notes each request with the bytes that it was sent. */
async function serve(context, answer) {
  const requests = [];
  const server = createServer((request, response) => {
    const [, start, end] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? '') ?? [];
    const send = ({ bytes = wide, ranges = true, showsRange = true, headers = {} } = {}) => {
      const isPart = ranges && start !== undefined;
      const body = isPart ? bytes.subarray(+start, end ? +end + 1 : undefined) : bytes;
      const range = `bytes ${start}-${+start + body.length - 1}/${bytes.length}`;
      requests.push(request.method === 'HEAD' ? 0 : body.length);
      response.writeHead(isPart ? 206 : 200, {
        'Content-Length': body.length,
        ...(isPart && showsRange && { 'Content-Range': range }),
        ...headers,
      });
      response.end(body);
    };
    answer({ send, request, response, count: requests.length });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close().closeAllConnections());
  return { url: new URL(`http://127.0.0.1:${server.address().port}/wide.parquet`), requests };
}

test('only the wanted columns of a URL are downloaded', async (context) => {
  for (const showsRange of [true, false]) {
    const { url, requests } = await serve(context, ({ send }) => send({ showsRange }));
    assertSameModel(await fit(parquet(url), options), expected);
    assert.ok(requests.reduce((sum, bytes) => sum + bytes) < wide.length / 3, requests.join());
  }
});

test('neighbouring columns share a request', async (context) => {
  const { url, requests } = await serve(context, ({ send }) => send());
  assertSameModel(await fit(parquet(url)), await fit(parquet(wide)));
  assert.ok(requests.length < 10, requests.join());
});

test('a small file, or one from a server without ranges, is downloaded once', async (context) => {
  for (const answer of [{ ranges: false }, { bytes: read('nested') }]) {
    const { url, requests } = await serve(context, ({ send }) => send(answer));
    const source = parquet(url);
    const options = { features: [answer.bytes ? 'x' : 'x0'], storage: { memoryLimit: 0 } };
    assertSameModel(await fit(source, options), await fit(source, options));
    assert.deepEqual(requests, [(answer.bytes ?? wide).length]);
  }
});

test('a server that refuses ranges is asked for the whole file', async (context) => {
  const { url } = await serve(context, ({ send, request, response }) =>
    request.headers.range ? response.writeHead(400).end() : send(),
  );
  assertSameModel(await fit(parquet(url), options), expected);
});

test('a file that changes or goes is named as such, and can be read afterwards', async (context) => {
  const changing = await serve(context, ({ send, count }) =>
    send({ headers: { ETag: count < 2 ? '"old"' : '"new"' } }),
  );
  const source = parquet(changing.url);
  await refuses(() => fit(source, options), /changed while/, 'SOURCE_CHANGED');
  assertSameModel(await fit(source, options), expected);

  const going = await serve(context, ({ send, response, count }) =>
    count < 3 ? send() : response.writeHead(404).end(),
  );
  await refuses(() => fit(parquet(going.url), options), /status 404/, 'FETCH_FAILED');
});

test('an abort ends a download that has stalled', async (context) => {
  // The whole file, the footer, and a column.
  for (const stallsAt of [0, 1, 3]) {
    const controller = new AbortController();
    let dropped;
    const { url } = await serve(context, ({ send, response, count }) => {
      if (count < stallsAt) return send();
      dropped ??= once(response, 'close');
      response.writeHead(stallsAt ? 206 : 200).write('PAR1', () => controller.abort());
    });
    const training = fit(parquet(url), { ...options, signal: controller.signal });
    await assert.rejects(training, { name: 'AbortError' });
    await dropped;
  }
  assertSameModel(await fit(parquet(wide), options), expected);
});

test('one source serves calls at the same time, and a preview that is left early', async () => {
  const source = parquet(new Response(wide));
  const models = await Promise.all([fit(source, options), fit(source, options)]);
  for (const model of models) assertSameModel(model, expected);
  for await (const table of source) {
    assert.deepEqual(table.y, table.x0.map(Math.round));
    assert.equal(table.y.length, 4_000);
    break;
  }
  assertSameModel(await fit(source, options), expected);
});

test('a column of nulls reads under every codec', async () => {
  for (const codec of ['snappy', 'gzip', 'brotli', 'lz4', 'zstd']) {
    const tables = [];
    for await (const table of parquet(read(`nulls-${codec}`))) tables.push(table);
    assert.deepEqual(tables, [{ number: [null, null], text: [null, null] }], codec);
  }
});

test('what is not a whole Parquet file is refused', async () => {
  const hollow = Buffer.concat([wide.subarray(0, 1_000), wide.subarray(-30_000)]);
  for (const bytes of [new Uint8Array(), Buffer.from('x,y\n1,2\n'), hollow]) {
    await refuses(() => fit(parquet(bytes)), /Parquet file cannot be read/);
  }
});

test('a page whose header lacks a size is refused, and does not hang', async () => {
  const bytes = Buffer.from(read('second-version'));
  // In Thrift: the encoding, 2 bytes of definition levels, and none of repetition levels.
  const sizes = bytes.indexOf(Uint8Array.of(0x15, 16, 0x15, 4, 0x15, 0));
  assert.ok(sizes > 0);
  bytes[sizes + 4] = 0x65;
  await refuses(() => fit(parquet(bytes)), /a page of column "y" is damaged/);
});
