// What the Results screen and the saved report have in common.
import type { ComponentChildren } from 'preact';
import { formatDuration, formatShare, plural } from '../../format';
import { plainly } from '../../problems';
import { importance, report, testedOn } from '../../state/model';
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
      <div class="pair">
        {model.threshold !== undefined && <Threshold shown={shown} report={found} />}
        {model.threshold === undefined && confusion && classes && (
          <>
            <Card
              id="confusion"
              title="Which classes it confuses"
              note="The diagonal is right. All else is a mistake."
            >
              <Confusion classes={classes.map((it) => it.class)} counts={confusion} />
            </Card>
            <Classes classes={classes} />
          </>
        )}
        {intervals.length > 0 && <Ranges intervals={intervals} />}
        {residuals && <Misses residuals={residuals} />}
        <Importance isByRows={(found?.importance.length ?? 0) > 0} />
        {calibration && <Calibration bins={calibration} isShare={model.classes.length > 0} />}
      </div>
    </>
  );
}

function Importance({ isByRows }: { isByRows: boolean }) {
  const shares = importance.value;
  const bars = shares
    .slice(0, COLUMNS_SHOWN)
    .map(({ column, share }) => ({ name: column, value: share, text: formatShare(share) }));
  const note = isByRows
    ? 'Each column’s share of what moves the predictions (mean SHAP value).'
    : 'Each column’s share of what the trees gained in training.';
  return (
    <Card id="importance" title="What matters most" note={note}>
      <Bars bars={bars} />
      {shares.length > bars.length && (
        <p class="note">And {plural(shares.length - bars.length, 'lesser column')}.</p>
      )}
    </Card>
  );
}
