import type { Name } from '#model';
import { type Calendar, parseInstant } from '#time';
import { titleOf } from './lineage-answer.js';
import { type Line, type Moment, styled } from './output.js';

export const PLACE = 'kind namespace name field';
export interface Place extends Name {
  readonly kind: string;
  readonly field: string | null;
}

export const RECORDED_BY = 'recordedBy { number at actor approver bypassedReview reason }';
export interface Recorded {
  readonly recordedBy: {
    number: string;
    at: string;
    actor: string;
    approver: string | null;
    bypassedReview: boolean;
    reason: string;
  } | null;
}

export function describeRecord({ recordedBy }: Recorded): string {
  if (!recordedBy) return 'proposed';
  const { number, actor, approver, bypassedReview } = recordedBy;
  const unreviewed = bypassedReview ? 'who bypassed review' : 'not reviewed';
  return `commit ${number} by ${actor}, ${approver === null ? unreviewed : `approved by ${approver}`}`;
}

export const OWNERSHIP = `party { id name } role inheritedFrom origin handedOverBy { id name } ${RECORDED_BY}`;
export interface Ownership extends Recorded {
  readonly party: { name: string };
  readonly role: string;
  readonly inheritedFrom: string | null;
  readonly origin: string;
  readonly handedOverBy: { name: string } | null;
}

export function describeOwnership(ownership: Ownership): [string, string] {
  const { party, role, inheritedFrom, origin, handedOverBy } = ownership;
  const notes = [
    inheritedFrom ? `of its ${inheritedFrom.toLowerCase()}` : [],
    handedOverBy ? `handed over by ${handedOverBy.name}` : [],
    origin === 'MODELED' ? describeRecord(ownership) : 'named by the producer',
  ];
  return [role, `${party.name} (${notes.flat().join('; ')})`];
}

export const APPLIED_POLICY = `policy { id name } inherited through uncertain term { id name } ${RECORDED_BY}
  path { node { name field } via { name } coarse }`;
export interface AppliedPolicy extends Recorded {
  readonly policy: { name: string };
  readonly through: string;
  readonly uncertain: boolean;
  readonly term: { name: string } | null;
  readonly path: readonly {
    node: Pick<Place, 'name' | 'field'>;
    via: { name: string } | null;
    coarse: boolean;
  }[];
}

/** Where a policy is attached, then each step of its way. */
export function describeWay(applied: AppliedPolicy, indent: string): Line[] {
  const [start, ...steps] = applied.path;
  const where = steps.length === 0 || !start ? 'here' : `to ${titleOf(start.node)}`;
  const how = applied.term ? ` by the term ${applied.term.name}` : '';
  return [
    styled('dim', `${indent}attached ${where}${how} (${describeRecord(applied)})`),
    ...steps.map(({ node, via, coarse }): Line => [
      `${indent}→ ${titleOf(node)}`,
      styled('dim', via ? `  via ${via.name}` : ''),
      styled('yellow', coarse ? '  no field detail' : ''),
    ]),
  ];
}

export const DIFFERENCE = `category change node { ${PLACE} } before after`;
export interface Difference {
  readonly change: 'ADDED' | 'REMOVED' | 'CHANGED';
  readonly category: string;
  readonly node: Place | null;
  readonly before: string | null;
  readonly after: string | null;
}

const MARKS = { ADDED: styled('green', '+'), REMOVED: styled('red', '-'), CHANGED: styled('yellow', '~') };

export function describeDifference({ change, node, before, after }: Difference, note = ''): Line[] {
  const head = [
    '  ',
    MARKS[change],
    ` ${node ? `${titleOf(node)}: ` : ''}${after ?? before ?? ''}`,
    styled('dim', note && `  ${note}`),
  ];
  return change === 'CHANGED' ? [head, styled('dim', `      was ${before ?? ''}`)] : [head];
}

export const ATTESTATION = `at { asOf knownAt commit } party { id name } reviewBy overdue current cannotTell ${RECORDED_BY}
  changes { ${DIFFERENCE} }`;
export interface Attestation extends Recorded {
  readonly at: Moment;
  readonly party: { name: string } | null;
  readonly reviewBy: string;
  readonly overdue: boolean;
  readonly current: boolean;
  readonly cannotTell: string | null;
  readonly changes: readonly Difference[];
}

export function describeAttestation(
  { at, party, reviewBy, recordedBy, cannotTell }: Attestation,
  calendar: Calendar,
): string {
  const by = `${recordedBy?.actor ?? ''} for ${party?.name ?? 'a party that has left'} on ${calendar.day(parseInstant(recordedBy?.at ?? at.knownAt))}`;
  const moment = `as of ${calendar.day(parseInstant(at.asOf))}, as known at commit ${at.commit}`;
  const caveat = cannotTell === null ? '' : ` Cannot tell whether all is still as attested. ${cannotTell}`;
  return `Attested ${moment}, by ${by}. Review by ${calendar.day(parseInstant(reviewBy) - 1)}.${caveat}`;
}
