export { exportSheets, type SheetFormat } from './export.js';
export { Importer, type ImportResult } from './importer.js';
export { submitScan } from './rescan.js';
export { exportTables } from './tables.js';
