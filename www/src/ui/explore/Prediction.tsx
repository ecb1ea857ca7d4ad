import { useMemo } from 'preact/hooks';
import type { Label, Model } from 'wasmboost';
import type { Row } from '../../examples';
import { formatNumber, formatShare, formatSigned, quoted } from '../../format';
import { plainly, problemOf } from '../../problems';
import { chosenThreshold, report } from '../../state/model';
import { fields, QUIET, row } from '../../state/row';
import { Bars } from '../common/Bars';
import { hasOutputPerClass, outputName } from './outputs';

const CLASSES_SHOWN = 3;
const REASONS_SHOWN = 7;
const COVERAGE = 0.8;

export const choosesClass = (model: Model) =>
  model.classes.length > 0 && (model.outputs === 1 || hasOutputPerClass(model));

function classAnswer(model: Model, cells: Row, threshold?: number) {
  const [chosen] = model.classify([cells], { ...QUIET, threshold });
  const hasChances = model.threshold !== undefined || hasOutputPerClass(model);
  const chances = Object.entries(hasChances ? model.probabilities([cells], QUIET) : {})
    .map(([name, [chance = 0]]) => ({ name, chance }))
    .sort((a, b) => b.chance - a.chance)
    .slice(0, CLASSES_SHOWN);
  const detail = chances
    .map(({ name, chance }) => `${quoted(name)} ${formatShare(chance)}`)
    .join(' · ');
  return { text: String(chosen), detail, towards: chosen };
}

function numberAnswer(model: Model, cells: Row) {
  const text = Array.from(model.predict([cells], QUIET), formatNumber).join(', ');
  if (!(model.report ?? report.peek())?.intervals.length) return { text, detail: '' };
  const { lower, upper } = model.interval([cells], { ...QUIET, coverage: COVERAGE });
  const [low, high] = [lower, upper].map(([end = NaN]) => formatNumber(end));
  return { text, detail: `${formatShare(COVERAGE, 0)} likely between ${low} and ${high}` };
}

/** Some files lack the counts that reasons need, and predict all the same. */
function reasonsFor(model: Model, cells: Row, towards?: Label) {
  try {
    const { contributions } = model.explainRow(cells, { ...QUIET, class: towards });
    return { reasons: contributions.slice(0, REASONS_SHOWN), lack: undefined };
  } catch (thrown) {
    return { reasons: [], lack: `No reasons can be given. ${plainly(problemOf(thrown))}` };
  }
}

function answerFor(model: Model, cells: Row, threshold?: number) {
  try {
    const answer = choosesClass(model)
      ? classAnswer(model, cells, threshold)
      : { ...numberAnswer(model, cells), towards: undefined };
    return { ...answer, ...reasonsFor(model, cells, answer.towards) };
  } catch (thrown) {
    const detail = plainly(problemOf(thrown));
    return { text: 'None', detail, towards: undefined, reasons: [], lack: undefined };
  }
}

export function Prediction({ model }: { model: Model }) {
  const [cells, threshold] = [row.value, chosenThreshold.value];
  const { text, detail, towards, reasons, lack } = useMemo(
    () => answerFor(model, cells, threshold),
    [model, cells, threshold],
  );
  const texts = new Map(
    fields.value.map((it) => [it.feature.name, it.cell === null ? 'missing' : it.text]),
  );
  const bars = reasons.map(({ feature, contribution }) => ({
    name: feature,
    detail: texts.get(feature),
    value: contribution,
    text: formatSigned(contribution),
  }));
  return (
    <>
      <div class="prediction" role="status">
        <span class="note">Prediction</span>
        <strong class="figure">{text}</strong>
        <span class="muted">{detail}</span>
      </div>
      <div class="reasons">
        <h3>
          {towards === undefined
            ? `What lowers and raises ${model.outputs > 1 ? quoted(outputName(model, 0)) : 'it'}`
            : `What speaks against and for ${quoted(towards)}`}
        </h3>
        {lack ? <p class="note">{lack}</p> : <Bars bars={bars} isSigned />}
      </div>
    </>
  );
}
