// wasmboost's messages, as a visitor should read them.
import { WasmboostError } from 'wasmboost';
import type { ErrorCode, Note } from 'wasmboost';
import { quoted } from './format';
import type { Reader } from './recipe';

/** A warning, a finding or a failure. */
export type Problem = Note;

const REMEDIES: Partial<Record<ErrorCode, string>> = {
  BUSY: 'Another tab is working on it.',
  OUT_OF_MEMORY: 'Lower the memory limit under Advanced, or leave out some columns.',
  QUOTA_EXCEEDED: 'Delete some saved models, or free some disk space.',
  STORAGE_FAILED: 'Allow this site to store data, or leave private browsing.',
  FETCH_FAILED: 'Check that the file is still there, then choose it again.',
  LOAD_FAILED: 'Check your connection, then reload the page.',
};

export const isAbort = (thrown: unknown) => (thrown as Error | undefined)?.name === 'AbortError';

/** Whether it is about cells that can be read in two ways, or a file with several tables. */
export const isDoubt = ({ advice }: Problem) =>
  ['decimal', 'dateOrder', 'path'].includes(advice?.option ?? '');

export function problemOf(thrown: unknown): Problem {
  if (!(thrown instanceof WasmboostError)) {
    return { message: thrown instanceof Error ? thrown.message : String(thrown) };
  }
  const { code, message, column, advice } = thrown;
  return { message: `${message} ${REMEDIES[code] ?? ''}`.trim(), column, advice };
}

/** A name or a cell, which is the visitor's own; or a word that may need another. */
const QUOTATION_OR_TERM = /(?<![\w=])"((?:[^"\\]|\\.)*)"|\b[Ll]ine(?= \d)|(?<=\b[Tt]he )source\b/g;
const TERMS: Record<string, string> = { source: 'file' };
const SHEET_TERMS: Record<string, string> = { ...TERMS, line: 'row', Line: 'Row' };

/** Without the advice to programmers, and in the page's quotes and a spreadsheet's words. */
export function plainly({ message, advice }: Problem, reader?: Reader): string {
  const text = advice ? message.replace(` ${advice.text}`, '') : message;
  const terms = reader === 'csv' || reader === 'xlsx' ? SHEET_TERMS : TERMS;
  return text.replace(QUOTATION_OR_TERM, (found, quotation?: string) =>
    quotation === undefined
      ? (terms[found] ?? found)
      : quoted(quotation.replace(/\\(["\\])/g, '$1')),
  );
}
