// The order of a build's steps, and what it prints.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runPlan } from '../../scripts/lib/plan.mjs';
import { runAlongside } from '../../scripts/lib/system.mjs';

/** Collects the lines that a test prints, without their times. */
function printedBy(t) {
  const lines = [];
  t.mock.method(console, 'error', (text) => lines.push(text.replace(/\d+:\d\d /, '')));
  return lines;
}

const program = (code) => runAlongside(process.execPath, ['--eval', code], { background: true });

test('independent steps overlap, and each says what remains, but not its notices', async (t) => {
  const lines = printedBy(t);
  await runPlan((plan) => {
    const short = plan.add('short', [], () => program('console.error("warning")'));
    const long = plan.add('long', [], () => short);
    plan.add('last', [short, undefined, long], () => {});
  });
  assert.deepEqual(lines, [
    '> To do: short, long, last.',
    '> Done: short. Running: long. Then: last.',
    '> Done: long. Then: last.',
    '> Done: last.',
  ]);
});

test("a failure shows the program's output once, and stops only what needs it", async (t) => {
  const lines = printedBy(t);
  const ran = [];
  const running = runPlan((plan) => {
    const broken = plan.add('broken', [], () => program('console.log(6 * 7); process.exit(3)'));
    plan.add('dependent', [broken], () => ran.push('dependent'));
    plan.add('other', [], () => broken.catch(() => ran.push('other')));
  });
  await assert.rejects(running, { message: 'Failed: broken' });
  assert.deepEqual(ran, ['other']);
  assert.equal(lines.filter((line) => line.startsWith('42\nFailed (exit code 3)')).length, 1);
});

test('a plan with nothing to do prints nothing', async (t) => {
  const lines = printedBy(t);
  await runPlan(() => {});
  assert.deepEqual(lines, []);
});
