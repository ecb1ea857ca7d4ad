import type { Report, ReportFinding } from 'wasmboost';
import { plainly } from '../../problems';
import type { Choices } from '../../recipe';
import { choices } from '../../state/data';
import { isUpToDate, job, trainAgainWith } from '../../state/training';
import { Notice } from '../common/Notice';

const TITLES: Record<ReportFinding['kind'], string> = {
  leak: 'A column may give the answer away',
  repeatedRows: 'Some rows appear twice',
  repeatedIds: 'The same ids are learned from and tested on',
  noSkill: 'The model has learned nothing that holds',
  rareClass: 'A class has very few rows',
  future: 'What to expect of later rows',
  note: 'Good to know',
};

function remedyFor({ kind, column }: ReportFinding): [string, Partial<Choices>] | undefined {
  if (column === undefined) return undefined;
  if (kind === 'leak') return ['Train without it', { ignore: [...choices.value.ignore, column] }];
  if (kind === 'repeatedIds') return ['Train with each id kept whole', { groupBy: column }];
  return kind === 'future' ? ['Train as a forecast', { orderBy: column }] : undefined;
}

const toneOf = ({ kind }: ReportFinding) =>
  kind === 'note' || kind === 'future' ? 'info' : 'warning';

export function Findings({ report, tone }: { report: Report; tone: 'info' | 'warning' }) {
  const findings = report.findings.filter((it) => toneOf(it) === tone);
  return (
    <>
      {findings.map((finding) => {
        const { kind, message } = finding;
        const remedy = isUpToDate.value && !job.value && remedyFor(finding);
        const button = remedy && (
          <button class="button" onClick={() => trainAgainWith(remedy[1])}>
            {remedy[0]}
          </button>
        );
        return (
          <Notice key={message} tone={tone} title={TITLES[kind]} actions={button}>
            {plainly(finding)}
          </Notice>
        );
      })}
    </>
  );
}
