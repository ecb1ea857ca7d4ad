import { ChevronLeftIcon, ChevronRightIcon } from 'lucide-preact';
import { useMemo, useState } from 'preact/hooks';
import type { Model } from 'wasmboost';
import type { Row } from '../../examples';
import { formatCount, formatSigned, plural, quoted } from '../../format';
import { QUIET, row } from '../../state/row';
import { Select } from '../common/controls';
import { Card, Scroller } from '../common/layout';
import { Outline } from './Outline';
import { hasOutputPerClass, outputName, outputOptions } from './outputs';

/** Where the row starts, which leaf of each tree it reaches, and where it ends. */
function journeyOf(model: Model, cells: Row) {
  try {
    const prepared = Object.entries(model.prepare([cells], QUIET));
    return {
      ownStarts: prepared
        .filter(([name]) => /^base_margin(_\d+)?$/.test(name))
        .map(([, [start]]) => start),
      leaves: model.predict([cells], { ...QUIET, output: 'leaf' }),
      margins: model.predict([cells], { ...QUIET, output: 'margin' }),
    };
  } catch {
    // The prediction above says why.
    return undefined;
  }
}

function scaleOf(model: Model, output: number): string {
  const { classes, outputs, objective } = model;
  const ofNumber = objective === 'reg:squarederror' ? 'prediction' : 'raw score';
  const scale = classes.length > 0 ? 'score' : ofNumber;
  const subject = outputs > 1 ? outputName(model, output) : classes[1];
  return subject === undefined ? scale : `${scale} for ${quoted(subject)}`;
}

const likeliest = (margins: Float32Array) => Math.max(margins.indexOf(Math.max(...margins)), 0);

export function Trees({ model }: { model: Model }) {
  const [index, setIndex] = useState(0);
  const [chosen, setChosen] = useState<number>();
  const tree = useMemo(() => model.tree(index), [model, index]);
  const journey = useMemo(() => journeyOf(model, row.value), [model, row.value]);
  const show = (wanted: number) =>
    setIndex(Math.max(0, Math.min(model.treeCount - 1, Math.round(wanted) || 0)));
  // A vector leaf adds to every output. One is shown at a time: at first, the row's own class.
  const isOfClasses = hasOutputPerClass(model);
  const output = tree.output ?? chosen ?? (journey && isOfClasses ? likeliest(journey.margins) : 0);
  const ofTree = (values: ArrayLike<number | undefined>) => formatSigned(values[output] ?? NaN);
  const outputSelect = tree.output === null && (
    <Select<number | undefined>
      label="For"
      value={isOfClasses ? chosen : output}
      options={[
        ...(isOfClasses ? [[undefined, 'The predicted class'] as const] : []),
        ...outputOptions(model),
      ]}
      onChange={setChosen}
    />
  );
  const pager = (
    <div class="pager">
      <button class="button icon" aria-label="Previous tree" onClick={() => show(index - 1)}>
        <ChevronLeftIcon size={16} />
      </button>
      <input
        type="number"
        aria-label="Tree"
        min={1}
        max={model.treeCount}
        value={index + 1}
        onChange={(event) => show(event.currentTarget.valueAsNumber - 1)}
      />
      <span class="muted">of {formatCount(model.treeCount)}</span>
      <button class="button icon" aria-label="Next tree" onClick={() => show(index + 1)}>
        <ChevronRightIcon size={16} />
      </button>
    </div>
  );
  return (
    <Card
      id="trees"
      title="Inside the trees"
      note="The marked path is that of the row above. Open any other branch to read it."
      actions={
        <>
          {outputSelect}
          {pager}
        </>
      }
    >
      {journey && (
        <p>
          The row’s {scaleOf(model, output)} starts at{' '}
          <strong>
            {ofTree(journey.ownStarts.length > 0 ? journey.ownStarts : tree.intercepts)}
          </strong>
          . Each tree adds a little, and after {plural(model.treeCount, 'tree')} it ends at{' '}
          <strong>{ofTree(journey.margins)}</strong>.
        </p>
      )}
      <Scroller label={`Tree ${index + 1}`}>
        <Outline
          key={index}
          tree={tree}
          output={output}
          features={model.features}
          leaf={journey?.leaves[index]}
        />
      </Scroller>
    </Card>
  );
}
