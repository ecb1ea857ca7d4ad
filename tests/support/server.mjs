// A static server on the loopback address.
import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { readJson } from '../../scripts/lib/npm.mjs';
import { root } from '../../scripts/lib/system.mjs';

export const ISOLATION_HEADERS = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** @type {Record<string, string>} */
const TYPES = {
  '.css': 'text/css',
  '.csv': 'text/csv',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.mjs': 'text/javascript',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** Each module that package.json exports, as an import map has it. */
const imports = Object.fromEntries(
  Object.entries(readJson(join(root, 'package.json')).exports)
    .filter(([, target]) => typeof target === 'object')
    .map(([entry, target]) => [`wasmboost${entry.slice(1)}`, target.default.slice(1)]),
);
const BLANK_PAGE = `<!doctype html><title>wasmboost</title><link rel="icon" href="data:,">
<script type="importmap">${JSON.stringify({ imports })}</script>`;

/**
 * @typedef {object} ServerOptions
 * @property {boolean} [isolated] whether to send the headers that allow threads; true by default
 * @property {string} [folder] served at `/`. By default the checkout, where `/` is a blank page on
 *   which `import('wasmboost')` loads dist/
 * @property {Record<string, string>} [mounts] more files or folders, by URL path
 * @property {Record<string, string>} [headers] sent with every response
 */

/**
 * Starts a server. `requests` collects the paths that it is asked for.
 * @param {ServerOptions} [options]
 */
export async function serve({ isolated = true, folder = root, mounts = {}, headers = {} } = {}) {
  const places = [...Object.entries(mounts), ['/', folder]];
  const common = { ...(isolated && ISOLATION_HEADERS), ...headers };
  /** @type {string[]} */
  const requests = [];
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? '/', 'http://localhost');
    requests.push(pathname);
    if (pathname === '/' && folder === root) {
      return response.writeHead(200, { ...common, 'Content-Type': TYPES['.html'] }).end(BLANK_PAGE);
    }
    if (pathname === '/clear-site-data') {
      return response.writeHead(200, { ...common, 'Clear-Site-Data': '"storage"' }).end();
    }
    const file = findFile(places, pathname);
    if (!file) return response.writeHead(404, common).end();
    const type = TYPES[extname(file)] ?? 'application/octet-stream';
    const { size } = statSync(file);
    const range = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? '');
    const start = Number(range?.[1] ?? 0);
    const end = Math.min(Number(range?.[2] || Infinity), size - 1);
    response.writeHead(range ? 206 : 200, {
      ...common,
      ...(range && { 'Content-Range': `bytes ${start}-${end}/${size}` }),
      'Content-Type': type,
      'Content-Length': Math.max(end - start + 1, 0),
    });
    if (request.method === 'HEAD' || end < start) return response.end();
    return createReadStream(file, { start, end }).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  const close = async () => {
    server.close().closeAllConnections();
    await once(server, 'close');
  };
  return { url: `http://127.0.0.1:${port}`, requests, close };
}

/**
 * @param {string[][]} places URL paths, each with its file or folder
 * @param {string} pathname
 */
function findFile(places, pathname) {
  // The path stays percent-encoded and the URL parser has removed "..", so it cannot climb out.
  const [prefix = '', place = ''] = places.find(([start = '']) => pathname.startsWith(start)) ?? [];
  const path = join(place, pathname.slice(prefix.length));
  const file = pathname.endsWith('/') ? join(path, 'index.html') : path;
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? file : undefined;
}
