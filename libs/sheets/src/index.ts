export { DATE_ORDERS, type DateOrder } from './dates.js';
export { FORMAT_MARK } from './export-marks.js';
export { isLockFile, type SheetFile } from './files/open.js';
export { writeProfile } from './layout/profile.js';
export { HEADINGS, type Kind, KINDS, ROLES_OF } from './layout/roles.js';
export { Budget, LIMITS } from './limits.js';
export {
  assemble,
  type Assembled,
  describeRow,
  isTaken,
  refsIn,
  type Surroundings,
} from './model/assemble.js';
export { type Reading, type ReadRequest, readSheets, type ReadTab } from './read.js';
export type { Outcome, ReadRow } from './rows/statements.js';
export { rowsOfClaims, type SheetRows } from './write/model-rows.js';
export { csvLine, csvOf, rowsOfEntries, tablesOf } from './write/tables.js';
export { templateTables } from './write/template.js';
export { type Table, type Value, workbookOf } from './write/workbook.js';
