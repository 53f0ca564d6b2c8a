/** What a column can mean, with the heading that Varve writes for it. */
export const HEADINGS = {
  rowType: 'Row type',
  sourceNamespace: 'Source namespace',
  sourceSystem: 'Source system',
  sourceDatabase: 'Source database',
  sourceSchema: 'Source schema',
  sourceTable: 'Source table',
  sourceField: 'Source column',
  sourceType: 'Source type',
  targetNamespace: 'Target namespace',
  targetSystem: 'Target system',
  targetDatabase: 'Target database',
  targetSchema: 'Target schema',
  targetTable: 'Target table',
  targetField: 'Target column',
  targetType: 'Target type',
  targetDescription: 'Target description',
  rule: 'Rule',
  direct: 'Direct',
  masking: 'Masking',
  namespace: 'Namespace',
  database: 'Database',
  schema: 'Schema',
  table: 'Table',
  field: 'Column',
  jobNamespace: 'Job namespace',
  job: 'Job',
  type: 'Type',
  system: 'System',
  description: 'Description',
  origin: 'Is origin',
  termId: 'Term id',
  term: 'Term',
  definition: 'Definition',
  synonyms: 'Synonyms',
  parent: 'Parent term',
  status: 'Status',
  partyId: 'Party id',
  party: 'Party',
  partyKind: 'Party kind',
  email: 'Email',
  knownAs: 'Known as',
  owner: 'Owner',
  role: 'Owner role',
  steward: 'Steward',
  custodian: 'Custodian',
  terms: 'Terms',
  policies: 'Policies',
  critical: 'Critical',
  section: 'Section',
  entry: 'Entry',
  validFrom: 'Valid from',
  validTo: 'Valid to',
} as const;

export type Role = keyof typeof HEADINGS;
export const ROLES = Object.keys(HEADINGS) as [Role, ...Role[]];

export const ROW_KINDS = ['mappings', 'ownership', 'glossary', 'parties', 'other'] as const;
export type RowKind = (typeof ROW_KINDS)[number];

/** In a mixed tab, which is how one CSV file holds a whole model, each row says its own kind. */
export const KINDS = [...ROW_KINDS, 'mixed'] as const;
export type Kind = (typeof KINDS)[number];

export type Side = 'source' | 'target';

export interface Column {
  readonly index: number;
  readonly heading: string;
  /** What stands over it in the row above, or over the nearest column to its left. */
  readonly band: string;
  readonly side: Side | null;
}

const DATES = ['validFrom', 'validTo'] as const;
const PEOPLE = ['owner', 'role', 'steward', 'custodian'] as const;
const GOVERNANCE = [...PEOPLE, 'terms', 'policies', 'critical'] as const;

export const ROLES_OF: Readonly<Record<Kind, readonly Role[]>> = {
  mappings: [
    ...ROLES.filter((role) => /^(source|target)/.test(role)),
    ...(['rule', 'direct', 'masking', 'namespace', 'jobNamespace', 'job'] as const),
    ...GOVERNANCE,
    ...DATES,
  ],
  ownership: [
    ...(['namespace', 'database', 'schema', 'table', 'field', 'job', 'type', 'system'] as const),
    ...(['description', 'origin'] as const),
    ...GOVERNANCE,
    ...DATES,
  ],
  glossary: [
    ...(['termId', 'term', 'definition', 'synonyms', 'parent', 'status'] as const),
    ...PEOPLE,
    ...(['policies', 'critical'] as const),
    ...DATES,
  ],
  parties: ['partyId', 'party', 'partyKind', 'email', 'knownAs', ...DATES],
  other: ['section', 'entry', ...DATES],
  mixed: ROLES,
};

/** What one stage of a row with several hops can have. The rule and the job are those of the hop into it. */
export const STAGE_PARTS = [
  ...(['namespace', 'system', 'database', 'schema', 'table', 'field', 'type', 'description'] as const),
  ...(['rule', 'job'] as const),
] as const;
export type StagePart = (typeof STAGE_PARTS)[number];
