import { Field, Int, ObjectType } from '@nestjs/graphql';
import type { Instant } from '#time';
import { enumOf, OriginEnum } from '../enums.js';
import { NodeType } from '../node.types.js';
import { InstantScalar } from '../scalars.js';
import { sliceType } from '../slices.js';
import { PartyType, PolicyType } from './types.js';

export const CategoryEnum = enumOf('DifferenceCategory', 'What a difference is about.', {
  NODE: "A dataset's or job's presence, type, system, aliases or retirement.",
  EDGE: 'An edge between datasets or jobs.',
  RULE: 'A field edge, and how it transforms.',
  CALCULATION: 'How a job computes a field, or picks the rows of a dataset.',
  FIELD: null,
  OWNER: null,
  TERM: 'A term, its definition, or being critical.',
  POLICY: 'A policy, its definition, or an exception.',
  BLIND_SPOT: 'A blind spot, or its acceptance.',
  CONTROL: null,
  EXPECTATION: 'A schedule, a freshness limit or a deadline. It restates no filing.',
});

const DifferenceChangeEnum = enumOf('DifferenceChange', 'On which sides a thing is.', {
  ADDED: null,
  REMOVED: null,
  CHANGED: null,
});

@ObjectType('Difference', { description: 'One thing that is not the same at two moments.' })
export class DifferenceType {
  @Field(() => CategoryEnum) category!: string;
  @Field(() => DifferenceChangeEnum) change!: string;
  @Field(() => NodeType, {
    nullable: true,
    description: 'For an edge or a rule, where it ends. Null for a definition.',
  })
  node!: NodeType | null;
  @Field(() => String, { nullable: true }) before!: string | null;
  @Field(() => String, { nullable: true }) after!: string | null;
}

@ObjectType('Attestation', {
  description: "An owner's word for a report's upstream, as it stands at the moment asked about.",
})
export class AttestationType {
  @Field(() => PartyType, { nullable: true, description: 'The owner that it was made for.' })
  party!: PartyType | null;
  @Field(() => InstantScalar, { description: 'It is overdue from this instant on.' }) reviewBy!: Instant;
  @Field(() => Int) lookback!: number;
  @Field() overdue!: boolean;
  @Field({ description: 'It is not overdue, and nothing upstream has changed.' }) current!: boolean;
  @Field(() => String, {
    nullable: true,
    description: 'Why not all of the upstream was compared. With this, it is never current.',
  })
  cannotTell!: string | null;
  @Field(() => [DifferenceType], { description: 'What is different upstream since.' })
  changes!: DifferenceType[];
}

const FindingKindEnum = enumOf('FindingKind', 'What a finding is about.', {
  INCOMPLETE: 'A limit cut a walk short, so other findings may be missing.',
  GAP: 'The upstream stops at what is no declared origin.',
  BLIND_SPOT: 'Something that could not be followed may change the data, and nobody has accepted that.',
  CHECK_VIOLATED: "A policy's check is not met.",
  UNOWNED: 'Nobody has the role of owner.',
  REVIEW_OVERDUE: "An attestation's review date has passed.",
  ATTESTATION_STALE: 'The upstream has changed since it was attested.',
  RAN_AFTER_RETIREMENT: null,
  RENAMED: 'An event renamed a dataset, and its owners, terms or policies are still on the old name.',
  DISAGREEMENT: 'Models say different things of one node, or sources give a job different inputs.',
});

@ObjectType('Finding', { description: 'Something that an examiner would raise.' })
export class FindingType {
  @Field(() => FindingKindEnum) kind!: string;
  @Field(() => NodeType) node!: NodeType;
  @Field() message!: string;
  @Field(() => String, { nullable: true, description: 'The id by which a person can accept it.' })
  blindSpot?: string;
  @Field(() => PolicyType, { nullable: true, description: 'Whose check is violated.' }) policy?: PolicyType;
  @Field(() => Boolean, { nullable: true, description: 'Of a check: its policy may not have come this far.' })
  uncertain?: boolean;
}

export const FindingPageType = sliceType('FindingPage', FindingType);

@ObjectType('Share')
class ShareType {
  @Field(() => Int) count!: number;
  @Field(() => Int) total!: number;
  @Field(() => String, { nullable: true, description: 'Why the true share may be another.' })
  cannotTell?: string;
}

@ObjectType('OriginShare')
class OriginShareType extends ShareType {
  @Field(() => OriginEnum) origin!: string;
}

const TracingEnum = enumOf('Tracing', 'How far back a field can be followed.', {
  EXACT: 'Every branch ends at a declared origin, field by field.',
  COARSE: 'Every branch ends at a declared origin, but some only through whole datasets.',
  UNTRACED: 'Some branch ends elsewhere.',
  CANNOT_TELL:
    'No branch is known to end elsewhere, but one rests on a provisional edge, or passes an open blind spot or the limit of a walk.',
});

@ObjectType('FieldCoverage')
class FieldCoverageType {
  @Field(() => NodeType) node!: NodeType;
  @Field(() => TracingEnum) tracing!: string;
  @Field(() => String, { nullable: true, description: 'The reason for the tracing CANNOT_TELL.' })
  cannotTell!: string | null;
  @Field() owned!: boolean;
  @Field() defined!: boolean;
  @Field() critical!: boolean;
}

@ObjectType('Coverage', { description: 'How much of a report is accounted for.' })
export class CoverageType {
  @Field(() => NodeType) report!: NodeType;
  @Field(() => Int, { description: 'The days that it looked back.' }) lookback!: number;
  @Field(() => ShareType, { description: 'Its fields of which every branch ends at a declared origin.' })
  traced!: ShareType;
  @Field(() => ShareType, { description: 'Those of them that cross no coarse edge.' })
  tracedExactly!: ShareType;
  @Field(() => ShareType, { description: 'Its fields that have an owner.' }) owned!: ShareType;
  @Field(() => ShareType, { description: 'Its fields that have an approved term.' }) defined!: ShareType;
  @Field(() => ShareType, { description: 'All its fields while its attestation is current, else none.' })
  attested!: ShareType;
  @Field(() => ShareType, { description: 'The datasets and jobs upstream that have an owner.' })
  upstreamOwned!: ShareType;
  @Field(() => [OriginShareType], {
    description: 'The edges upstream. One that several sources claim counts for each.',
  })
  origins!: OriginShareType[];
  @Field(() => [FieldCoverageType]) fields!: FieldCoverageType[];
  @Field(() => AttestationType, { nullable: true }) attestation!: AttestationType | null;
  @Field(() => [FindingType]) findings!: FindingType[];
  @Field({ description: 'A limit cut a walk short.' }) truncated!: boolean;
}
