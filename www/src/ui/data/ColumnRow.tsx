import { formatCount, formatDay, formatNumber, formatShare, plural } from '../../format';
import { choose, label } from '../../state/data';
import type { Choice } from '../../state/data';
import { Select } from '../common/controls';

const TYPE_NAMES = {
  number: 'Number',
  category: 'Category',
  boolean: 'Yes or no',
  date: 'Date',
  time: 'Time',
  text: 'Free text',
};

export function ColumnRow({ choice, rows }: { choice: Choice; rows: number }) {
  const { column, type, isUsed } = choice;
  const { name, missing } = column;
  const isLabel = name === label.value;
  const types = column.types.filter(
    (it) => !isLabel || it === 'number' || it === 'category' || it === column.type,
  );
  return (
    <li class={isUsed || isLabel ? 'column-row' : 'column-row unused'}>
      <label class="column-name">
        <input
          type="checkbox"
          checked={isUsed && !isLabel}
          disabled={isLabel}
          onChange={(event) => choose(name, { isUsed: event.currentTarget.checked })}
        />
        <span class="clipped" title={name}>
          {name}
        </span>
        {isLabel && <span class="badge accent">Label</span>}
        {!isLabel && column.isIdentifier && <span class="badge">Looks like an id</span>}
      </label>
      <Select
        label={`Type of ${name}`}
        isLabelHidden
        value={type}
        options={types.map((it) => [it, TYPE_NAMES[it]] as const)}
        onChange={(chosen) => choose(name, { type: chosen })}
      />
      <span class={missing > 0 ? 'column-missing' : 'column-missing muted'}>
        {missing > 0 ? `${formatCount(missing)} (${formatShare(missing / rows)})` : 'None'}
        <span class="narrow-only"> missing</span>
      </span>
      <Values choice={choice} />
    </li>
  );
}

/** One path for all bars, as there may be a thousand of them on the page. */
function Histogram({ counts }: { counts: number[] }) {
  const highest = Math.max(...counts);
  const step = 100 / Math.max(counts.length, 5);
  const bars = counts.map((count, at) => {
    const height = count && Math.max(8, (100 * count) / highest);
    return `M${at * step} 100v${-height}h${step - 1}v${height}z`;
  });
  return (
    <svg class="histogram" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
      <path d={bars.join('')} />
    </svg>
  );
}

function Values({ choice: { column, type } }: { choice: Choice }) {
  const histogram = type === 'number' || type === 'date' ? column.histogram : undefined;
  const counts = histogram?.counts ?? column.top.map(([, count]) => count);
  const format = type === 'date' ? formatDay : formatNumber;
  const summary = histogram
    ? `${format(histogram.min)} to ${format(histogram.max)}`
    : `${plural(column.distinct, 'value')}${column.distinct ? ': ' : ''}${column.top.map(([text]) => text).join(', ')}`;
  return (
    <span class="column-values">
      <Histogram counts={counts} />
      <span class="clipped note">{summary}</span>
    </span>
  );
}
