import type { Role } from '#access';

export interface Person {
  readonly roles: readonly Role[];
  readonly parties: readonly string[];
}

/** Who works with Varve at the bank. */
export const CAST = {
  'ines.duarte': { roles: ['MODELER'], parties: ['finance-control'] },
  'tomas.havel': { roles: ['MODELER'], parties: ['market-data'] },
  'amara.okafor': { roles: ['MODELER'], parties: ['treasury', 'amara-okafor'] },
  'jonas.lindqvist': { roles: ['MODELER'], parties: ['treasury', 'jonas-lindqvist'] },
  'mei.tanaka': { roles: ['APPROVER'], parties: ['data-office'] },
  'priya.nair': { roles: ['VIEWER'], parties: [] },
  airflow: { roles: ['PRODUCER'], parties: [] },
} as const satisfies Record<string, Person>;

export type Actor = keyof typeof CAST;
