import { useState } from 'preact/hooks';
import type { ColumnType, InspectedColumn } from 'wasmboost';
import { formatCount, shorten, spell } from '../../format';
import * as data from '../../state/data';
import { Check, Select } from '../common/controls';
import { Card } from '../common/layout';

const COLUMNS_SHOWN = 60;
const EXAMPLE_LETTERS = 32;

export const TYPE_NAMES: Record<ColumnType, string> = {
  number: 'Number',
  category: 'Category',
  boolean: 'Yes or no',
  date: 'Date',
  time: 'Time',
  text: 'Free text',
};

export function ColumnsCard({ columns }: { columns: InspectedColumn[] }) {
  const [sought, setSought] = useState('');
  const isLong = columns.length > COLUMNS_SHOWN;
  const matching = columns.filter(
    ({ name }) => !isLong || name.toLowerCase().includes(sought.toLowerCase()),
  );
  const used = columns.filter(({ used }) => used).length;
  const search = isLong && (
    <input
      type="text"
      aria-label="Find a column"
      placeholder="Find a column"
      value={sought}
      onInput={(event) => setSought(event.currentTarget.value)}
    />
  );
  return (
    <Card
      id="columns"
      title="Columns"
      note={`The model learns from ${formatCount(used)} of them. Untick any that will not be known when you predict.`}
      actions={search}
    >
      <ul>
        {matching.slice(0, COLUMNS_SHOWN).map((column) => (
          <ColumnRow key={column.name} column={column} />
        ))}
      </ul>
      {matching.length > COLUMNS_SHOWN && (
        <p class="note">
          And {formatCount(matching.length - COLUMNS_SHOWN)} more. Find them by name.
        </p>
      )}
    </Card>
  );
}

function ColumnRow({ column }: { column: InspectedColumn }) {
  const { name, type, missing, distinct, examples, reason, unit } = column;
  const { label, ignore } = data.choices.value;
  const isLabel = name === label;
  const isIgnored = ignore.includes(name);
  const isUnfit = data.unfitColumns.value.has(name);
  const isUsed = isLabel || (!isIgnored && !isUnfit);
  const values = examples.map((cell) => shorten(spell(cell, type), EXAMPLE_LETTERS));
  return (
    <li class={isUsed ? 'column-row' : 'column-row unused'}>
      <div class="column-name">
        <Check checked={isUsed} disabled={isLabel} onChange={(is) => data.chooseUse(column, is)}>
          {name}
        </Check>
        {isLabel && <span class="badge accent">To predict</span>}
      </div>
      <TypeSelect name={name} found={type} />
      <p class="note column-counts">
        {formatCount(distinct)} different{missing > 0 && ` · ${formatCount(missing)} empty`}
        {unit && ` · in ${unit}`}
      </p>
      <p class="note column-values">
        {isLabel || !isUnfit ? (
          <span class="clipped">{values.join(' · ')}</span>
        ) : (
          `Left out: ${reason}.`
        )}
      </p>
    </li>
  );
}

/** `found` is absent if the file cannot be read until the column has a type. */
export function TypeSelect(props: { name: string; found?: ColumnType; hasLabel?: boolean }) {
  const { name, found, hasLabel } = props;
  const { types } = data.choices.value;
  const value = Object.hasOwn(types, name) ? types[name] : found;
  const options = Object.entries(TYPE_NAMES) as [ColumnType, string][];
  return (
    <Select<ColumnType | undefined>
      label={hasLabel ? 'Read it as' : `Type of ${name}`}
      isLabelHidden={!hasLabel}
      value={value}
      options={value ? options : [[undefined, 'Choose…'], ...options]}
      onChange={(type) => type && data.chooseType(name, type)}
    />
  );
}
