// The losses and averages. They are computed here so that no library marks its own work.

/** Keeps one sure and wrong answer from making the log loss infinite. */
const LEAST_PROBABILITY = 1e-15;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} values */
export const mean = (values) => sum(values) / values.length;

/** @param {number[]} values */
export const geometricMean = (values) => Math.exp(mean(values.map(Math.log)));

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * RMSE, or log loss. Two classes may come as one probability a row, that of the second.
 * @param {import('./cases.mjs').Case} split
 * @param {import('./cases.mjs').Answers} answers
 */
export function heldOutLoss({ table, heldOut }, { predictions, classes }) {
  const labels = heldOut.map((row) => row[table.label]);
  if (table.task === 'regression') {
    return Math.sqrt(mean(labels.map((label, row) => (predictions[row] - Number(label)) ** 2)));
  }
  const width = predictions.length / labels.length;
  const probabilities = labels.map((label, row) => {
    const index = classes.indexOf(label);
    if (index < 0) return 0;
    if (width > 1) return predictions[row * width + index];
    return index === 1 ? predictions[row] : 1 - predictions[row];
  });
  return -mean(probabilities.map((value) => Math.log(Math.max(value, LEAST_PROBABILITY))));
}
