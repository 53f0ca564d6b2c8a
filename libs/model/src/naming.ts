/** Maps spellings of a name to one, before events are consolidated. */
export interface NamingRule {
  readonly kind: 'DATASET' | 'JOB';
}
