import type { Persona, Role } from '#access';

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

/** Whom a visitor to the web app can be. */
export const PERSONAS: readonly (Persona & { readonly name: Actor })[] = [
  {
    name: 'ines.duarte',
    fullName: 'Inês Duarte',
    title: 'Modeler',
    duties: 'Adds feeds and proposes changes',
  },
  { name: 'mei.tanaka', fullName: 'Mei Tanaka', title: 'Approver', duties: 'Approves or rejects proposals' },
  {
    name: 'priya.nair',
    fullName: 'Priya Nair',
    title: 'Auditor',
    duties: 'Checks past filings and their evidence',
  },
  {
    name: 'jonas.lindqvist',
    fullName: 'Jonas Lindqvist',
    title: 'Report owner',
    duties: 'Attests and files the liquidity report',
  },
];
