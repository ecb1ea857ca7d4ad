import { callbackFailed } from '../../common/errors.js';
import type { Finding } from '../../protocol/reading.js';

/** Where the calls that score rows say what they had to read as missing. */
export interface WarningOptions {
  /**
   * Hears of unknown categories, unreadable cells and absent features, once for each model and
   * column. By default the message goes to `console.warn`.
   */
  onWarning?: (finding: Finding) => void;
}

/** By model: the columns that the console was told of, and those that a handler was. */
const told = new WeakMap<object, [Set<string>, Set<string>]>();

/** A page that scores on every keystroke must not flood its console. */
export function warnOnce(
  model: object,
  findings: readonly Finding[],
  { onWarning }: WarningOptions,
): void {
  for (const finding of findings) {
    const sets = told.get(model) ?? [new Set(), new Set()];
    told.set(model, sets);
    const [known, subject] = [sets[onWarning ? 1 : 0], finding.column ?? finding.message];
    if (known.has(subject)) continue;
    known.add(subject);
    try {
      if (onWarning) onWarning(finding);
      else console.warn(`wasmboost: ${finding.message}`);
    } catch (thrown) {
      throw callbackFailed('onWarning', thrown);
    }
  }
}
