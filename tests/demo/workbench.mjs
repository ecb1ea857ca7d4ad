// Drives one tab of the page as a visitor would.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Model } from 'wasmboost';

/** Only there so that a broken page fails its test. Set it lower to hear of a failure sooner. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 240_000);
export const POLLING = { polling: 50 };

/** Polls until `check` gives something, and returns that. */
export async function until(what, check) {
  for (const start = Date.now(); Date.now() - start < PATIENCE_MS; await sleep(50)) {
    const found = await check();
    if (found) return found;
  }
  assert.fail(`Gave up waiting for ${what}`);
}

export class Workbench {
  /** Uncaught errors in the page. */
  errors = [];
  /** Addresses that the page's content security policy refused. */
  blocked = [];

  static async inNewTab(place) {
    const page = await place.browser.newPage();
    const bench = Object.assign(new Workbench(), place, { page });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => bench.errors.push(error));
    page.on('dialog', (dialog) => dialog.accept());
    await page.setViewport({ width: 1280, height: 860 });
    await page.exposeFunction('reportBlocked', (url) => bench.blocked.push(url));
    await page.evaluateOnNewDocument(() => {
      addEventListener('securitypolicyviolation', (it) => window.reportBlocked(it.blockedURI));
    });
    return bench;
  }

  /**
   * The page may reload itself, which fails whatever is then being asked of it, `goto` included.
   * So nothing is asked until the server has seen the engine fetched, as only the last load does.
   */
  async open() {
    const { page, server } = this;
    const earlier = server.requests.length;
    page.goto(this.url).catch(() => {});
    await until('the engine', () =>
      server.requests.slice(earlier).some((it) => /\.wasm$/.test(it)),
    );
    // The driver may hear of the reload later than the server does.
    const isShown = () => document.querySelector('.welcome') !== null;
    await until('the page', () => page.evaluate(isShown).catch(() => false));
  }

  /** The text of the first match, with its white space collapsed. */
  async text(selector = 'main') {
    const read = (selector) => {
      const element = document.querySelector(selector);
      return element && [element.innerText.replace(/\s+/g, ' ').trim()];
    };
    return (await until(selector, () => this.page.evaluate(read, selector)))[0];
  }

  texts(selector) {
    return this.page.$$eval(selector, (all) => all.map((it) => it.textContent.trim()));
  }

  /** Waits for a text or a pattern. Fails at once if the page reports a failure instead. */
  async see(wanted, selector = 'main') {
    const pattern = wanted.source ?? wanted.replace(/[^\w\s]/g, '\\$&');
    const look = (pattern, selector) => {
      const text = document.querySelector(selector)?.innerText.replace(/\s+/g, ' ') ?? '';
      const failure = document.querySelector('main > div > [role=alert]:only-child')?.innerText;
      return new RegExp(pattern).test(text) ? { text } : failure && { failure };
    };
    const { text, failure } = await until(wanted, () =>
      this.page.evaluate(look, pattern, selector),
    );
    assert.equal(failure, undefined, `while waiting for ${wanted}: ${failure}`);
    return new RegExp(pattern).exec(text);
  }

  /** Waits for a failure that matches, and returns its text. */
  refusal(pattern) {
    return until(pattern, async () =>
      (await this.texts('[role=alert]')).find((text) => pattern.test(text)),
    );
  }

  /**
   * Presses the enabled button with this text or label, if nothing covers it. It is found and
   * pressed in one step, so that the page cannot move in between.
   */
  async press(name, within = 'main') {
    const press = (name, within) => {
      const controls = `${within} :is(button:enabled, summary, a[href], label)`;
      const button = [...document.querySelectorAll(controls)].find(
        (it) =>
          it.ariaLabel === name || it.innerText.split('\n').some((line) => line.trim() === name),
      );
      if (!button) return false;
      button.scrollIntoView({ block: 'center' });
      const { x, y, width, height } = button.getBoundingClientRect();
      if (!button.contains(document.elementFromPoint(x + width / 2, y + height / 2))) return false;
      button.focus();
      button.click();
      return true;
    };
    await until(`the button ${name}`, () => this.page.evaluate(press, name, within));
  }

  /** Has the page press this button the moment that it can be, before any answer can arrive. */
  pressOnSight(name) {
    return this.page.evaluate((name) => {
      const observer = new MutationObserver(() => {
        const buttons = [...document.querySelectorAll('button:enabled')];
        const button = buttons.find((it) => it.textContent.trim() === name);
        if (!button) return;
        observer.disconnect();
        button.click();
      });
      observer.observe(document.body, { attributes: true, childList: true, subtree: true });
    }, name);
  }

  /** From now on, collects what the group of `pattern` matches in the page, however briefly. */
  async watch(pattern) {
    const seen = await this.page.evaluateHandle((source) => {
      const seen = [];
      new MutationObserver(() => {
        seen.push(...(new RegExp(source).exec(document.body.textContent)?.slice(1) ?? []));
      }).observe(document.body, { characterData: true, childList: true, subtree: true });
      return seen;
    }, pattern.source);
    return () => seen.jsonValue();
  }

  async goTo(step) {
    await this.press(step, '.masthead');
    await this.see(step, '.masthead [aria-current]:not([aria-current=false])');
  }

  /** Chooses the first option that starts with `text`, once it is on offer. */
  async select(label, text, within = 'main') {
    const select = (label, text, within) => {
      const select = [...document.querySelectorAll(`${within} select:enabled`)].find(
        (it) => it.previousSibling.textContent === label,
      );
      const option = [...(select?.options ?? [])].find((it) => it.text.startsWith(text));
      if (!option) return false;
      select.value = option.value;
      return select.dispatchEvent(new Event('change', { bubbles: true }));
    };
    await until(`${label} to offer ${text}`, () => this.page.evaluate(select, label, text, within));
  }

  /** Presses keys on an element. */
  async keys(selector, ...keys) {
    await (await this.page.waitForSelector(selector)).focus();
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Types over what is in the field with this label. */
  async fill(label, text) {
    const select = (label) => {
      const input = [...document.querySelectorAll('input[type=text]')].find(
        (it) => it.labels[0]?.innerText.trim() === label,
      );
      input?.focus();
      input?.select();
      return input !== undefined;
    };
    await until(`the field ${label}`, () => this.page.evaluate(select, label));
    await this.page.keyboard.press('Backspace');
    await this.page.keyboard.type(text);
  }

  write(name, content) {
    const path = join(this.folder, name);
    writeFileSync(path, content);
    return path;
  }

  async upload(path, within = 'main') {
    await (await this.page.waitForSelector(`${within} input[type=file]`)).uploadFile(path);
  }

  /** Drops a file, or several alike, on the bar at the top, far from any box. */
  drop(names, content) {
    const drop = (names, bytes) => {
      const dataTransfer = new DataTransfer();
      for (const name of names) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      const event = new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true });
      document.querySelector('.masthead').dispatchEvent(event);
    };
    return this.page.evaluate(drop, [names].flat(), [...Buffer.from(content)]);
  }

  /** Presses a button, and returns the path of the file that the browser saves. */
  async download(button, within) {
    const { downloads, folder } = this;
    await this.press(button, within);
    const name = await until(`${button} to save a file`, () => {
      const names = readdirSync(downloads);
      if (names.length !== 1 || /^\.|\.(crdownload|part)$/.test(names[0])) return false;
      return statSync(join(downloads, names[0]), { throwIfNoEntry: false })?.size && names[0];
    });
    renameSync(join(downloads, name), join(folder, name));
    return join(folder, name);
  }

  /** Opens a table, and chooses what to predict. */
  async openTable(path, label) {
    await this.upload(path);
    await this.select('Column', label, '#target');
  }

  /** From the Data screen to the results, with little effort. */
  async train() {
    await this.press('Continue');
    await this.press('Quick');
    await this.press('Train');
    await this.results();
  }

  /** Waits for the results, with every card filled in. */
  async results() {
    await this.see('Prediction', '#try');
    const isSettled = () => !document.querySelector('.pending, .chart:empty');
    await this.page.waitForFunction(isSettled, POLLING);
  }

  /** Goes to the Use screen, and downloads the model. */
  async model() {
    await this.goTo('Use');
    const bytes = readFileSync(await this.download('Download .ubj'));
    return { bytes, model: await Model.load(bytes) };
  }

  /** Scores a file on the Use screen, and returns the text of the download. */
  async score(path) {
    await this.upload(path, '#score');
    await this.see(`of ${path.split('/').at(-1)}`, '#score');
    return this.scoredText();
  }

  async scoredText() {
    const path = await this.download('Download scored file');
    return readFileSync(path, 'utf8').replace(/^\ufeff/, '');
  }
}
