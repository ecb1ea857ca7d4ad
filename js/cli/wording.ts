// The package's messages name JavaScript's options. Here they get the names of flags.
// It goes by the text, because findings are saved in a model, which is the same from every caller.

import { flagName } from './flags.js';

/** Names that are no ordinary word, and so are an option wherever they stand. */
const NAMES: Record<string, string> = {
  autoTrain: 'the search',
  baseMargin: '--base-margin',
  earlyStoppingRounds: '--early-stopping',
  groupBy: '--group-by',
  labelColumns: '--label-columns',
  labelLower: '--label-lower',
  labelUpper: '--label-upper',
  maxBin: '--max-bin',
  maxModelBytes: '--max-model-size',
  positiveClass: '--positive-class',
  'storage.memoryLimit': '--memory-limit',
  timeLimitMs: '--time-limit',
};

/** Ordinary words, which are options only in the phrases below. */
const WORDS: Record<string, string> = {
  by: '--order-by',
  model: '--continue',
  types: '--type',
};
const WORD = 'label|weight|group|features|ignore|keep|missing|types|strict|rounds|validation|model';

type Rewrite = [RegExp, string | ((...groups: string[]) => string)];

const flagOf = (word = '') => WORDS[word] ?? flagName(word);

const REWRITES: Rewrite[] = [
  [
    /with the names option of matrix\(\) or the header option of csv\(\)/g,
    'with --names or --header',
  ],
  [/but the header option of csv\(\) has/g, 'but --names has'],
  [/the path option of json\(\)/g, '--json-path'],
  [/the (\w+) option of csv\(\)/g, (_, name) => flagOf(name)],
  [
    /the rounds option of Model\.load: '(\w+)'|rounds: '(all|best)'/g,
    (_, a, b) => `--model-rounds ${a || b}`,
  ],
  [/the (\w+) option of Model\.load/g, '--model-$1'],
  [/(parquet|xlsx)\(\) from 'wasmboost\/\w+'/g, '--format $1'],
  [/json\(\) or jsonl\(\)/g, '--format json'],
  [/\b(csv|jsonl?|parquet|xlsx)\(\)/g, '--format $1'],
  [/Open it with an Arrow library, and pass the table/g, 'Read it with --format arrow'],
  [/, or pass values that are not text|, dispose of other data sets|, beside params/g, ''],
  [/, or pass a validation Dataset that was built with \w+/g, ''],
  [
    /Use another name, delete it, or set checkpoint\.onMismatch to 'restart'/g,
    'Give --checkpoint another name',
  ],
  [/use autoTrain\b/g, 'train without --params and --no-prepare'],
  [/name the column in group\b/g, 'name the column in --group-by'],
  [/, such as validation: 0\.2/g, ', such as --validation 0.2'],
  [/split: 'ordered'/g, '--split ordered'],
  [/\b(set|needs|give|column that) by\b|^by(?= makes)/g, (all) => all.replace(/by$/, '--order-by')],
  [
    /^(gap|threshold|rounds|delimiter|folds|metric)(?= (is|needs|must|cannot) )/g,
    (word) => flagOf(word),
  ],
  [/(?<=but )split(?= is)|(?<=needs )validation|(?<=turn )strict/g, (word) => flagOf(word)],
  [
    /(?<=Leave it out with |, or give |Lower )(ignore|label|weight|group|rounds)\b/g,
    (word) => flagOf(word),
  ],
  [new RegExp(`\\bthe (${WORD}) option\\b`, 'g'), (_, word) => flagOf(word)],
  [
    /\bin (both )?(features|ignore|keep|missing|types)(?: (or|and) (features|ignore|types|label))?(?=[.,;]|$)/g,
    (_, both = '', first, joint, second) =>
      `in ${both}${flagOf(first)}${second ? ` ${joint} ${flagOf(second)}` : ''}`,
  ],
  [/^(features|ignore|types|missing)(?= (lists|names) )/g, (word) => flagOf(word)],
  [new RegExp(`\\b(${Object.keys(NAMES).join('|')})\\b`, 'g'), (name) => NAMES[name] ?? name],
  [/\bthe (--[a-z-]+) option\b/g, '$1'],
  [/(?<=--model-classes and )missing/g, '--model-missing'],
  [/\bparams\.(?=[a-z])/g, 'the parameter '],
  [/(?<=^|\. )the (?=search|parameter)/g, 'The '],
];

/** What is in quotes is the user's own, and stays. */
export function reword(message: string): string {
  const quoted: string[] = [];
  let text = message.replace(/"[^"]*"|\0/g, (part) => (quoted.push(part), '\0'));
  for (const [pattern, replacement] of REWRITES) {
    text = text.replace(pattern, replacement as string);
  }
  return text.replaceAll('\0', () => quoted.shift() ?? '');
}
