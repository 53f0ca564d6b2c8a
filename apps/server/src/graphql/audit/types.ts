import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import type { Instant } from '#time';
import { enumOf } from '../enums.js';
import { DifferenceType } from '../governance/coverage.types.js';
import { CommitType } from '../ledger.types.js';
import { NodeType } from '../node.types.js';
import { MomentType, pageType } from '../paging.js';
import { InstantScalar } from '../scalars.js';
import { sliceType } from '../slices.js';

export const FilingStateEnum = enumOf('FilingState', 'How a filing stands against what is known now.', {
  AS_FILED: 'Its upstream is as it was filed.',
  RESTATED: 'A later commit changed its upstream, and its owner has not answered that.',
  IMMATERIAL: 'Its owner has called all the changes immaterial.',
  REFILED: 'Its owner has filed again.',
  CANNOT_TELL: 'A later commit may have changed a part of its upstream that Varve could not compare.',
  VOID: 'Its owner has said that it was recorded by mistake.',
});

export const OutcomeEnum = enumOf('RestatementOutcome', "An owner's answer to a restatement.", {
  IMMATERIAL: null,
  REFILED: null,
});

export const FilingViewEnum = enumOf('FilingView', 'By which commit a filing is read.', {
  AS_FILED: 'The one that it is pinned to.',
  NOW: 'The one of the question.',
});

@ObjectType('Filing', { description: 'A report as it was filed, pinned to a moment and a lookback.' })
export class FilingType {
  @Field(() => ID, { description: 'The number of the commit that recorded it.' }) id!: number;
  @Field(() => NodeType, { description: 'At the moment of the question.' }) report!: NodeType;
  @Field(() => InstantScalar) producedAt!: Instant;
  @Field(() => InstantScalar) filedAt!: Instant;
  @Field(() => Int, { description: 'Days before producedAt. It covers the period.' }) lookback!: number;
  @Field({
    description: 'It is pinned to a commit made after it was filed, so it does not show what was known then.',
  })
  reconstructed!: boolean;
  @Field(() => String, { nullable: true }) reference?: string;
  @Field(() => Boolean, {
    nullable: true,
    description: 'In the answer of recordFiling: it was on record already, so nothing was written.',
  })
  repeated?: boolean;
}

export const FilingPageType = sliceType('FilingPage', FilingType);

@ObjectType('Resolution', {
  description: "An owner's answer to all that had changed by then. Its commit has the reason.",
})
export class ResolutionType {
  @Field(() => OutcomeEnum) outcome!: string;
  @Field(() => ID, { nullable: true, description: 'The filing that takes its place.' }) refiledAs?: number;
}

const CauseEnum = enumOf('Cause', 'Why two moments differ.', {
  WORLD: 'The world changed.',
  CORRECTION: 'The record of the same instant was corrected.',
  UPGRADE: 'A new version of Varve read the same events by better rules.',
  BOTH: 'The record was corrected, and by the corrected record the world changed between the two instants.',
  UPGRADE_AND_WORLD:
    'An upgrade changed the record, and by the new record the world changed between the two instants.',
});

@ObjectType('LateRun')
class LateRunType {
  @Field(() => NodeType, { description: 'The job, or the dataset of an event that has no job.' })
  node!: NodeType;
  @Field(() => String, { nullable: true }) runId!: string | null;
  @Field(() => InstantScalar, { description: 'The time of its first event in the commit.' }) at!: Instant;
  @Field() sender!: string;
}

@ObjectType('LateEvents', { description: 'The events by which a commit restated a filing.' })
export class LateEventsType {
  @Field(() => [String]) senders!: string[];
  @Field(() => [LateRunType], { description: 'The earliest 50.' }) runs!: LateRunType[];
  @Field(() => Int) runCount!: number;
  @Field({ description: 'The senders and the first runs, in words.' }) summary!: string;
}

@ObjectType('Restatement', { description: 'One commit that changed the upstream of a filing.' })
export class RestatementType {
  @Field(() => CauseEnum, { description: 'It is CORRECTION or UPGRADE.' }) cause!: string;
  @Field(() => [DifferenceType]) differences!: DifferenceType[];
  @Field(() => ResolutionType, { nullable: true }) resolution!: ResolutionType | null;
}

@ObjectType('UpgradeResolution')
export class UpgradeResolutionType {
  @Field(() => [FilingType], { description: 'Only an upgrade has restated these, so they are resolved.' })
  resolved!: FilingType[];
  @Field(() => [FilingType], {
    description: 'A correction has restated these too, so each needs its own answer.',
  })
  left!: FilingType[];
  @Field(() => ID, { nullable: true, description: 'It is null where nothing was written.' }) commit!:
    number | null;
}

@ObjectType('ExplainedDifference')
class ExplainedDifferenceType extends DifferenceType {
  @Field(() => CauseEnum) cause!: string;
}

@ObjectType('Diff')
export class DiffType {
  @Field(() => MomentType) from!: MomentType;
  @Field(() => MomentType) to!: MomentType;
  @Field(() => [ExplainedDifferenceType]) items!: readonly object[];
  @Field(() => Int, { description: 'In the whole list.' }) total!: number;
  @Field({ description: 'A walk hit its limit, so differences may be missing.' }) truncated!: boolean;
  @Field(() => String, {
    nullable: true,
    description: 'Why differences may be missing. It is null if none can be.',
  })
  cannotTell!: string | null;
  @Field(() => String, {
    nullable: true,
    description: 'Give it as `after` for the next page. Null on the last.',
  })
  nextCursor!: string | null;
}

@ObjectType('Backdating', { description: 'A commit that changed what was true before its own time.' })
class BackdatingType {
  @Field(() => CommitType) commit!: CommitType;
  @Field(() => InstantScalar, {
    nullable: true,
    description: 'The earliest instant that it changed. Null for a rule, which holds for all time.',
  })
  reachesBackTo!: Instant | null;
}

export const BackdatingPageType = pageType('BackdatingPage', BackdatingType);
