// What the Results screen and the saved report have in common.
import type { ComponentChildren } from 'preact';
import { formatDuration, formatShare, plural } from '../../format';
import { plainly } from '../../problems';
import { importance, importanceBasis, report, testedOn } from '../../state/model';
import type { Shown } from '../../state/model';
import { Bars } from '../common/Bars';
import { Card, Heading } from '../common/layout';
import { Notice } from '../common/Notice';
import { Calibration, Misses, Ranges } from './charts';
import { Classes, Confusion } from './Confusion';
import { Findings } from './Findings';
import { Scores } from './Scores';
import { Threshold } from './Threshold';

const COLUMNS_SHOWN = 10;
/** A table of more classes against each other needs the page's whole width. */
const CLASSES_IN_HALF = 6;

export function ReportHeading({ shown, actions }: { shown: Shown; actions?: ComponentChildren }) {
  const { model, run, isFromFile } = shown;
  const effort = run.origin?.recipe.settings.effort;
  const details = [
    run.fileName,
    run.origin && plural(run.origin.inspection.rows, 'row'),
    plural(model.treeCount, 'tree'),
    effort && `${effort} effort`,
    !isFromFile &&
      `${run.wasStopped ? 'stopped after' : 'trained in'} ${formatDuration(run.elapsedMs)}`,
  ];
  const maker = model.origin?.library ?? run.fileName;
  const title = run.label === undefined ? `A model from ${maker}` : `Predicting ${run.label}`;
  return <Heading title={title} note={details.filter(Boolean).join(' · ')} actions={actions} />;
}

export function Report({ shown }: { shown: Shown }) {
  const { model, run, isFromFile } = shown;
  // What reading the rows found is on the Data screen.
  const warnings = model.warnings.filter((it) => !run.origin?.inspection.warnings.includes(it));
  const found = report.value;
  const { confusion, classes, residuals, intervals = [], calibration } = found ?? {};
  const isWide = (classes?.length ?? 0) > CLASSES_IN_HALF;
  const hasThreshold = model.threshold !== undefined;
  const confusionCard = !hasThreshold && confusion && classes && (
    <Card
      id="confusion"
      title="Which classes it confuses"
      note="The diagonal is right. All else is a mistake."
    >
      <Confusion classes={classes.map((it) => it.class)} counts={confusion} />
    </Card>
  );
  return (
    <>
      {warnings.map((message) => (
        <Notice
          key={message}
          tone="warning"
          title={isFromFile ? 'About this file' : 'About this run'}
        >
          {plainly({ message })}
        </Notice>
      ))}
      {found && <Findings report={found} tone="warning" />}
      {found && <Scores report={found} testedOn={testedOn.value} />}
      {found && <Findings report={found} tone="info" />}
      {isWide && confusionCard}
      <div class="pair">
        {hasThreshold && <Threshold shown={shown} report={found} />}
        {!isWide && confusionCard}
        {!hasThreshold && classes && <Classes classes={classes} />}
        {intervals.length > 0 && <Ranges intervals={intervals} />}
        {residuals && <Misses residuals={residuals} />}
        <Importance />
        {calibration && <Calibration bins={calibration} isShare={model.classes.length > 0} />}
      </div>
    </>
  );
}

const SHARED_OUT = {
  rows: 'what moves the predictions (mean SHAP value)',
  gains: 'what the trees gained in training',
  splits: 'the questions that the trees ask',
  weights: 'the model’s weights',
};

function Importance() {
  const shares = importance.value;
  const bars = shares
    .slice(0, COLUMNS_SHOWN)
    .map(({ column, share }) => ({ name: column, value: share, text: formatShare(share) }));
  const note = `Each column’s share of ${SHARED_OUT[importanceBasis.value]}.`;
  return (
    <Card id="importance" title="What matters most" note={note}>
      <Bars bars={bars} />
      {shares.length > bars.length && (
        <p class="note">And {plural(shares.length - bars.length, 'lesser column')}.</p>
      )}
    </Card>
  );
}
