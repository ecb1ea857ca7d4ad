// Finds or installs the test browsers and their drivers: those that are there, else Debian's
// packages when we are root, else Puppeteer's downloads.
import { join } from 'node:path';
import { ask, cache, isProgram, isRoot, progress, run, StepError, which } from './system.mjs';
import { ensureTool } from './tools.mjs';

/** @typedef {'chromium' | 'firefox'} BrowserName */

/** The browsers that a suite runs in. `BROWSERS=chromium` in the environment narrows them. */
export const BROWSERS = /** @type {BrowserName[]} */ (
  (process.env.BROWSERS || 'chromium,firefox').split(',')
);

const programFiles = process.env.ProgramFiles ?? 'C:\\Program Files';

const SOURCES = {
  chromium: {
    setting: 'CHROMIUM_PATH',
    commands: ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'],
    places: [
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      join(programFiles, 'Google', 'Chrome', 'Application', 'chrome.exe'),
    ],
    debian: 'chromium',
    download: 'chrome',
  },
  firefox: {
    setting: 'FIREFOX_PATH',
    commands: ['firefox', 'firefox-esr'],
    places: [
      '/Applications/Firefox.app/Contents/MacOS/firefox',
      join(programFiles, 'Mozilla Firefox', 'firefox.exe'),
    ],
    debian: 'firefox-esr',
    download: 'firefox',
  },
};

/** Keeps Chromium off the network. Its sandbox cannot start as root. */
export const CHROMIUM_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-dev-shm-usage',
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
  ...(isRoot ? ['--no-sandbox'] : []),
];

/** @param {string[]} packages */
function installFromDebian(...packages) {
  if (!isRoot || !which('apt-get')) return;
  progress(`Installing ${packages.join(', ')} with apt-get`);
  const options = { env: { DEBIAN_FRONTEND: 'noninteractive' } };
  const install = ['install', '-qq', '-y', '--no-install-recommends', ...packages];
  // The install may work without the update, and the caller has other sources if it does not.
  for (const args of [['update', '-qq'], install]) {
    try {
      run('apt-get', args, options);
    } catch (error) {
      console.error(/** @type {Error} */ (error).message);
    }
  }
}

/**
 * @param {string} product
 * @param {string} tag a channel, or a major version
 */
async function download(product, tag) {
  const puppeteer = await import('@puppeteer/browsers');
  const browser = /** @type {import('@puppeteer/browsers').Browser} */ (product);
  const cacheDir = join(cache, 'browsers');
  const kept = (await puppeteer.getInstalledBrowsers({ cacheDir })).find(
    (found) => found.browser === browser && (tag === 'stable' || found.buildId.startsWith(tag)),
  );
  if (kept) return kept.executablePath;
  progress(`Downloading ${product} into ${cacheDir}`);
  try {
    const platform = puppeteer.detectBrowserPlatform();
    if (!platform) throw new Error('there is no download for this platform');
    const buildId = await puppeteer.resolveBuildId(browser, platform, tag);
    return (await puppeteer.install({ browser, buildId, cacheDir })).executablePath;
  } catch (error) {
    throw new StepError(`Could not download ${product} (${error}). Install it and put it on PATH.`);
  }
}

/**
 * Returns the path of a browser's program.
 * @param {BrowserName} name
 */
export async function ensureBrowser(name) {
  const { setting, commands, places, debian, download: product } = SOURCES[name];
  const find = () => process.env[setting] || which(...commands) || places.find(isProgram);
  if (!find()) installFromDebian(debian);
  return find() ?? download(product, 'stable');
}

/**
 * Returns the path of a browser's WebDriver server, which `wasm-pack test` needs.
 * @param {BrowserName} name
 */
export async function ensureDriver(name) {
  if (name === 'firefox') return ensureTool('geckodriver');
  if (!which('chromedriver')) installFromDebian('chromium-driver');
  const found = which('chromedriver');
  if (found) return found;
  // Chrome on Windows prints no version, and keeps itself up to date.
  const version = process.platform === 'win32' ? '' : ask(await ensureBrowser(name), ['--version']);
  return download('chromedriver', /(\d+)\./.exec(version ?? '')?.[1] ?? 'stable');
}

/** Returns the name of WebKit's WebDriver server: Safari's on macOS, else WebKitGTK's. */
export function ensureWebKit() {
  if (process.platform === 'darwin') return 'safaridriver';
  const isThere = () => which('WebKitWebDriver') && which('Xvfb');
  if (!isThere()) installFromDebian('webkit2gtk-driver', 'xvfb');
  if (isThere()) return 'WebKitWebDriver';
  throw new StepError(
    'The WebKit test needs macOS, or Linux with WebKitWebDriver and Xvfb on PATH ' +
      '(on Debian and Ubuntu, the packages webkit2gtk-driver and xvfb).',
  );
}
