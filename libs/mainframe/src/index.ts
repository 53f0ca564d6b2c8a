export { type CobolSources, type Prepared, preparer } from './cobol/ahead.js';
export { lengthOfType } from './cobol/data/picture.js';
export { documentOf } from './document.js';
export type { Citation } from './members/cards.js';
export type { SourceFile } from './members/library.js';
export type { Report, Scan, ScannedDataset, ScannedEdge } from './result.js';
export { openScan, scan, type ScanOptions } from './scan.js';
export { isDirect } from './steps/effect.js';
