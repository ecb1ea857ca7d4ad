// Visits to the built page, in a folder of a static host. A test file's visits share one browser of
// each kind. Each has a server, and so an origin and a storage, of its own.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after } from 'node:test';
import { launch, root, serve, temporaryFolder } from '../support/index.mjs';
import { Workbench } from './workbench.mjs';

const SUB_PATH = '/some/folder/';
/** Leads to this machine too, but browsers do not take it for a secure context. */
const INSECURE_HOST = 'insecure.test';

const downloads = temporaryFolder();
const netLog = join(temporaryFolder(), 'net-log.json');
const browsers = new Map();
const origins = new Set();

async function start(name) {
  const browser = await launch(name, {
    args:
      name === 'chromium'
        ? [`--log-net-log=${netLog}`, `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1`]
        : [],
    firefoxPrefs: { 'browser.download.folderList': 2, 'browser.download.dir': downloads },
  });
  if (name === 'chromium') {
    const session = await browser.target().createCDPSession();
    const settings = { behavior: 'allow', downloadPath: downloads };
    await session.send('Browser.setDownloadBehavior', settings);
  }
  return browser;
}

/** Runs a journey, and checks that the page threw nothing and tried no other origin. */
export async function visit(journey, options = {}) {
  const { browser: name = 'chromium', isolated = true, isSecure = true, before } = options;
  if (!browsers.has(name)) browsers.set(name, await start(name));
  const site = join(root, 'www', 'dist');
  const server = await serve({ isolated, mounts: { [SUB_PATH]: site } });
  const url = (isSecure ? server.url : server.url.replace('127.0.0.1', INSECURE_HOST)) + SUB_PATH;
  origins.add(new URL(url).origin);
  const place = { browser: browsers.get(name), server, url, downloads, folder: temporaryFolder() };
  const tabs = [];
  const newTab = async () => tabs[tabs.push(await Workbench.inNewTab(place)) - 1];
  const bench = await newTab();
  try {
    await (before ? before(bench) : bench.open());
    await journey(bench, newTab);
  } catch (error) {
    console.error(`The page said: ${(await bench.text().catch(String)).slice(0, 6000)}`);
    throw error;
  } finally {
    for (const { page } of tabs) if (!page.isClosed()) await page.close();
    await server.close();
  }
  assert.deepEqual(
    tabs.flatMap(({ errors, blocked }) => [...errors, ...blocked]),
    [],
  );
}

/** What Chromium's network stack was asked for by web content, and not by the browser itself. */
function requestsOfPages() {
  const { events } = JSON.parse(readFileSync(netLog, 'utf8'));
  return events
    .filter(({ params }) => params?.url && /^(http|null)/.test(params.initiator))
    .map(({ params }) => params.url);
}

after(async () => {
  for (const browser of browsers.values()) await browser.close();
  if (!browsers.has('chromium')) return;
  const requests = requestsOfPages();
  assert.ok(
    requests.some((url) => url.endsWith('.wasm')),
    'the log covers workers',
  );
  assert.deepEqual(
    requests.filter((url) => !origins.has(new URL(url).origin)),
    [],
  );
});
