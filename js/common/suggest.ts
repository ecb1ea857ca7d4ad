/** A sentence, with a space before it, that offers the name most likely meant; empty if none is near. */
export function didYouMean(given: string, known: readonly string[], prefix = ''): string {
  const fold = (text: string) =>
    text
      .slice(0, 100)
      .toLowerCase()
      .replace(/[\s_.-]/g, '');
  const wanted = fold(given);
  let best: string | undefined;
  let bestDistance = Math.max(2, wanted.length / 3) + 0.5;
  for (const name of known) {
    const folded = fold(name);
    // A name that was cut short, as `depth` for `max_depth`, counts as two slips.
    const isPart = wanted.length > 3 && folded.includes(wanted);
    const distance = Math.min(editDistance(wanted, folded), isPart ? 2 : Infinity);
    if (distance < bestDistance) [best, bestDistance] = [name, distance];
  }
  return best === undefined ? '' : ` Did you mean ${JSON.stringify(prefix + best)}?`;
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, length) => length);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replace = (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replace, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}
