import type { Place } from './parts.js';

export interface NodeType {
  readonly title: string;
  readonly kind: Place['kind'];
  readonly type: string;
  readonly example: readonly [namespace: string, name: string];
}

export const NODE_TYPES: readonly NodeType[] = [
  { title: 'Feed', kind: 'DATASET', type: 'file-feed', example: ['sftp://vendor.example', 'eod/rates.csv'] },
  {
    title: 'Mainframe dataset',
    kind: 'DATASET',
    type: 'mainframe-dataset',
    example: ['zos://plex1', 'PROD.GL.RATES'],
  },
  {
    title: 'Spreadsheet',
    kind: 'DATASET',
    type: 'spreadsheet',
    example: ['sharepoint://finance', 'Adjustments.xlsx'],
  },
  { title: 'Report', kind: 'DATASET', type: 'report', example: ['reports://regulatory', 'own-funds'] },
  {
    title: 'File transfer',
    kind: 'JOB',
    type: 'file-transfer',
    example: ['mft://gateway', 'rates-transfer'],
  },
  { title: 'Mainframe job', kind: 'JOB', type: 'mainframe-job', example: ['zos://plex1', 'GLRATE01'] },
  {
    title: 'Manual step',
    kind: 'JOB',
    type: 'manual-process',
    example: ['manual://finance', 'monthly-adjustment'],
  },
];

export function typeTitle(kind: Place['kind'], type: string | null | undefined): string {
  if (!type) return kind === 'JOB' ? 'Job' : 'Dataset';
  return NODE_TYPES.find((one) => one.type === type)?.title ?? type;
}
