// What a workbook's sheets have in common: their list, the styles and the shared strings.

import { invalidData } from '../tables.js';
import { builtInFormat, spellerOf } from './cells.js';
import type { Speller } from './cells.js';
import { localName, readXml, TextGatherer, unescaped } from './xml.js';
import type { XmlListener } from './xml.js';
import { damaged, openZip, viewOf } from './zip.js';
import type { ZipEntry } from './zip.js';

export interface Sheet {
  name: string;
  hidden: boolean;
  part: ZipEntry;
}

export interface Workbook {
  /** Those with cells, so no charts. */
  sheets: Sheet[];
  strings: string[];
  /** By the index of a cell's style. */
  spellers: Speller[];
  /** The mark to spell numbers with, so that they agree with those that are kept as text. */
  decimal: '.' | ',';
}

interface Link {
  id: string | undefined;
  kind: string;
  path: string;
}

type Parts = Map<string, ZipEntry>;

const ZIP_START = 0x504b0304;
/** Of a compound file, which both an .xls workbook and an encrypted one are. */
const COMPOUND_START = 0xd0cf11e0;

export async function openWorkbook(
  file: Blob,
  decimal: Workbook['decimal'],
  signal?: AbortSignal,
): Promise<Workbook> {
  const parts = await openParts(file);
  const root = (await linksOf(parts, '', signal)).find(({ kind }) => kind === 'officeDocument');
  const path = root?.path ?? 'xl/workbook.xml';
  if (path.endsWith('.bin') || !parts.has(path)) {
    throw invalidData(
      'This is a zip archive, or a workbook in another format than .xlsx, such as .ods or .xlsb. ' +
        'Unpack it, or save it as .xlsx or CSV.',
    );
  }
  const links = await linksOf(parts, path, signal);
  const partAt = (link: Link): ZipEntry => {
    const part = parts.get(link.path);
    if (!part) throw damaged(`it lacks ${link.path}`);
    return part;
  };
  const sheets: Sheet[] = [];
  let is1904 = false;
  const open: XmlListener['open'] = (element, attributes) => {
    const { name = '', state = 'visible', date1904 } = attributes;
    if (element === 'workbookPr' && date1904) is1904 = date1904 === '1' || date1904 === 'true';
    if (element !== 'sheet') return;
    const [, id] = Object.entries(attributes).find(([key]) => localName(key) === 'id') ?? [];
    const link = links.find((each) => each.id === id);
    if (id && !link) throw damaged('a sheet is lost');
    if (link?.kind !== 'worksheet') return;
    sheets.push({ name: unescaped(name), hidden: state !== 'visible', part: partAt(link) });
  };
  await readXml(parts.get(path), { open }, signal);
  const styles = links.find(({ kind }) => kind === 'styles');
  const spellers = await readStyles(styles && partAt(styles), is1904, signal);
  // Some writers link to shared strings that they never wrote. A cell that needs one says so.
  const shared = links.find(({ kind }) => kind === 'sharedStrings');
  const strings = await readStrings(shared && parts.get(shared.path), signal);
  return { sheets, spellers, strings, decimal };
}

async function openParts(file: Blob): Promise<Parts> {
  const start = file.size < 4 ? 0 : (await viewOf(file, 0, 4)).getUint32(0);
  if (start === ZIP_START) return openZip(file);
  throw invalidData(
    start === COMPOUND_START
      ? 'This workbook is in the old .xls format, or is encrypted. Save it as .xlsx, with no password.'
      : 'This is not an .xlsx workbook, whatever its name says. If it is text, read it with csv().',
  );
}

/** The parts that the one at `path` refers to. */
async function linksOf(parts: Parts, path: string, signal?: AbortSignal): Promise<Link[]> {
  const links: Link[] = [];
  const folder = path.slice(0, path.lastIndexOf('/') + 1);
  const open: XmlListener['open'] = (_, { Id: id, Type: type, Target: target }) => {
    if (!type || !target) return;
    const steps: string[] = [];
    for (const step of (/^[/\\]/.test(target) ? target : folder + target).split(/[/\\]/)) {
      if (step === '..') steps.pop();
      else if (step !== '.' && step !== '') steps.push(step.toLowerCase());
    }
    links.push({ id, kind: type.slice(type.lastIndexOf('/') + 1), path: steps.join('/') });
  };
  await readXml(parts.get(`${folder}_rels/${path.slice(folder.length)}.rels`), { open }, signal);
  return links;
}

async function readStyles(
  part: ZipEntry | undefined,
  is1904: boolean,
  signal?: AbortSignal,
): Promise<Speller[]> {
  const patterns = new Map<number, string>();
  const ids: number[] = [];
  // Named styles and conditional formats have elements of the same names.
  let section = '';
  const open: XmlListener['open'] = (name, { numFmtId = '0', formatCode = '' }) => {
    if (name === 'numFmts' || name === 'cellXfs') section = name;
    else if (name === 'numFmt' && section === 'numFmts') patterns.set(+numFmtId, formatCode);
    else if (name === 'xf' && section === 'cellXfs') ids.push(+numFmtId);
  };
  const close = (name: string) => void (name === section && (section = ''));
  await readXml(part, { open, close }, signal);
  const spellers = new Map(
    [...new Set(ids)].map((id) => [id, spellerOf(patterns.get(id) ?? builtInFormat(id), is1904)]),
  );
  return ids.map((id) => spellers.get(id) as Speller);
}

async function readStrings(part: ZipEntry | undefined, signal?: AbortSignal): Promise<string[]> {
  const strings: string[] = [];
  const gatherer = new TextGatherer();
  const listener: XmlListener = {
    open: (name) => gatherer.open(name),
    text: (text) => gatherer.text(text),
    close: (name) => (name === 'si' ? strings.push(gatherer.take()) : gatherer.close(name)),
  };
  await readXml(part, listener, signal);
  return strings;
}
