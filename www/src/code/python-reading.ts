// The part of the copied Python that reads a file, cell for cell as the page does.
import type { ColumnType } from 'wasmboost';
import type { Layout, Origin, TextLayout } from '../types';
import { literal } from './literals';

export function readTable({ fileName, layout }: Origin): string {
  const path = literal(fileName);
  switch (layout.format) {
    case 'csv':
      return readCsv(path, layout);
    case 'json':
    case 'jsonl': {
      const lines = layout.format === 'jsonl' ? ', lines=True' : '';
      return `table = pd.read_json(${path}, dtype=False, convert_dates=False, precise_float=True${lines})`;
    }
    case 'parquet':
      return `table = pd.read_parquet(${path})  # needs pyarrow`;
    case 'xlsx':
      return `table = pd.read_excel(  # needs openpyxl
    ${path}, skiprows=${(layout.headerRow ?? -1) + 1}, header=None, dtype=object, keep_default_na=False
)
names = ${literal(layout.names)}
table = table.iloc[:, -len(names) :].dropna(how="all").set_axis(names, axis=1)`;
  }
}

/** Where Python's name for an encoding is not the web's, or means less. */
const CODECS: Partial<Record<string, string>> = {
  'utf-16le': 'utf-16',
  'utf-16be': 'utf-16',
  shift_jis: 'cp932',
  'euc-kr': 'cp949',
  'windows-874': 'cp874',
};

function readCsv(path: string, { delimiter, encoding, headerRow, names }: TextLayout): string {
  const codec = CODECS[encoding.toLowerCase()] ?? encoding.toLowerCase();
  const skipped = headerRow === null ? 0 : headerRow + Number(names !== undefined);
  const options = [
    delimiter !== ',' && `sep=${literal(delimiter)}`,
    codec !== 'utf-8' && `encoding="${codec}"`,
    skipped > 0 && `skiprows=${skipped}`,
    names && 'names=names',
    'dtype=str, na_filter=False, index_col=False',
  ];
  return [
    names && `names = ${literal(names)}`,
    `table = pd.read_csv(${path}, ${options.filter(Boolean).join(', ')})`,
    'table = table.rename(columns=str.strip)[(table != "").any(axis=1)]',
  ]
    .filter(Boolean)
    .join('\n');
}

/** Python functions, each named after the type that it reads. */
export function converters(layout: Layout, types: Set<ColumnType>): string {
  const csv = layout.format === 'csv' ? layout : undefined;
  const bodies = {
    category: `    cells = cells${csv ? '' : '.convert_dtypes()'}.astype("string").str.strip()
    return cells.mask(cells == "")`,
    number: csv
      ? readNumber(csv)
      : '    return pd.to_numeric(cells, errors="coerce").astype(float)',
    boolean: `    words = category(cells).str.lower()
    truth = words.isin(["true", "t", "yes", "y", "1"])
    return truth.astype(float).where(truth | words.isin(["false", "f", "no", "n", "0"]))`,
    date: `${csv?.isDayFirst ? SWAP_DAY : ''}    times = pd.to_datetime(cells, utc=True, format="mixed", errors="coerce")
    return (times - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(milliseconds=1)`,
  };
  const isNeeded = (type: ColumnType) =>
    types.has(type) || (type === 'category' && types.has('boolean'));
  return Object.entries(bodies)
    .filter(([type]) => isNeeded(type as ColumnType))
    .map(([type, body]) => `def ${type}(cells):\n${body}`)
    .join('\n\n\n');
}

const SWAP_DAY =
  String.raw`    cells = cells.str.replace(r"^\s*(\d\d?)[./-](\d\d?)[./-]", r"\2/\1/", regex=True)  # day first` +
  '\n';

function readNumber({ decimal }: TextLayout): string {
  const [thousands, point] = decimal === ',' ? ['.', '.str.replace(",", ".")'] : [',', ''];
  return String.raw`    # Also reads currency, percentages, and a minus written as (35) or 35-.
    digits = cells.str.replace("[${thousands}' \u00a0\u202f$€£¥₹%]", "", regex=True)${point}
    digits = digits.str.replace(r"^\((.+)\)$|^(.+)-$", r"-\1\2", regex=True)
    return pd.to_numeric(digits, errors="coerce") / np.where(cells.str.contains("%"), 100, 1)`;
}
