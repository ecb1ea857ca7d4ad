export { listSheets, xlsx } from './api/xlsx.js';
export type { SheetInfo, XlsxInput, XlsxOptions } from './api/xlsx.js';
