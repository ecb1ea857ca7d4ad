import type { ComponentChildren } from 'preact';
import type { ColumnType, InspectedColumn } from 'wasmboost';
import { formatCount, quoted } from '../../format';
import * as data from '../../state/data';
import { Select } from '../common/controls';
import { Card } from '../common/layout';
import { Notice } from '../common/Notice';

/** A column of up to this many numbers may well be classes. */
const FEW_VALUES = 20;

function describeTask(label?: InspectedColumn): string {
  if (!label) return 'Pick the column that holds the answer. The model learns it from the others.';
  const classes = data.classCount(label);
  if (classes === 0) return 'The model will predict a number, with a range that it should lie in.';
  if (classes === 2) {
    return `The model will tell ${label.examples.map(quoted).join(' from ')}, with a probability.`;
  }
  return `The model will choose among ${formatCount(classes)} classes, with a probability for each.`;
}

export function TargetCard(props: { columns: InspectedColumn[]; children: ComponentChildren }) {
  const label = data.labelColumn.value;
  const obstacle = data.obstacle.value;
  const names = props.columns.map(({ name }) => [name, name] as const);
  return (
    <Card id="target" title="What do you want to predict?" note={!obstacle && describeTask(label)}>
      <div class="target">
        <Select<string | undefined>
          label="Column"
          value={label?.name}
          options={[[undefined, 'Choose…'], ...names]}
          onChange={data.chooseLabel}
        />
        {label && !obstacle && <LabelChoices label={label} />}
        {props.children}
      </div>
      {obstacle && <Notice tone="error" title={obstacle} />}
    </Card>
  );
}

function LabelChoices({ label }: { label: InspectedColumn }) {
  const { name, type, distinct, examples } = label;
  const { types, positiveClass } = data.choices.value;
  const classes = data.classCount(label);
  const mayBeEither =
    type === 'number'
      ? classes === 0 && distinct <= FEW_VALUES
      : Object.hasOwn(types, name) &&
        type === 'category' &&
        examples.every((it) => !Number.isNaN(Number(it)));
  return (
    <>
      {mayBeEither && (
        <Select<ColumnType>
          label="Its values are"
          value={type}
          options={[
            ['number', 'Amounts'],
            ['category', 'Classes'],
          ]}
          onChange={(chosen) => data.chooseType(name, chosen)}
        />
      )}
      {classes === 2 && <PositiveClass classes={examples} value={positiveClass} />}
    </>
  );
}

function PositiveClass({ classes, value }: { classes: unknown[]; value?: string }) {
  return (
    <Select<string | undefined>
      label="Look for"
      value={value}
      options={[
        [undefined, 'The rarer one'],
        ...classes.map((it) => [String(it), String(it)] as const),
      ]}
      onChange={(positiveClass) => data.choose({ positiveClass })}
    />
  );
}
