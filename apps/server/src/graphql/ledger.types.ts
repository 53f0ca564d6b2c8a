import { Field, Float, ID, Int, ObjectType } from '@nestjs/graphql';
import type { Origin } from '#model';
import type { Instant } from '#time';
import { CommitKindEnum, enumOf, OriginEnum } from './enums.js';
import { pageType } from './paging.js';
import { InstantScalar, JsonScalar } from './scalars.js';

const ProposedEffectEnum = enumOf('ProposedEffect', 'What merging a proposal would do to a claim.', {
  WRITTEN: null,
  CLOSED: null,
});

@ObjectType('Commit')
export class CommitType {
  @Field(() => ID) number!: number;
  @Field(() => InstantScalar) at!: Instant;
  @Field(() => CommitKindEnum) kind!: string;
  @Field({ description: 'Whose credential made the change.' }) actor!: string;
  @Field({
    description: "The person whose change it is: the actor, or the one that a pipeline's key acts for.",
  })
  author!: string;
  @Field(() => String, { nullable: true }) approver!: string | null;
  @Field(() => [String], {
    description: 'Those who approved it before the approver did, where it needed several teams.',
  })
  earlierApprovers!: readonly string[];
  @Field() reason!: string;
  @Field(() => String, { nullable: true }) model?: string;
  @Field(() => ID, { nullable: true, description: 'The proposal that it merged.' }) proposal?: number;
  @Field(() => String, { nullable: true, description: "That proposal's digest." }) proposalDigest?: string;
  @Field(() => Int) eventCount!: number;
  @Field(() => Int, { description: 'Claims that it wrote.' }) writtenCount!: number;
  @Field(() => Int, { description: 'Claims that it closed.' }) closedCount!: number;
  @Field(() => Int, { description: 'Texts, names, bodies and so on that it erased.' }) erasedCount!: number;
  @Field({ description: 'SHA-256, over this commit and the digest of the one before.' }) digest!: string;
}

export const CommitPageType = pageType('CommitPage', CommitType);

@ObjectType('Claim', {
  description: 'This source says that this aspect of this subject has this value over this period.',
})
export class ClaimType {
  @Field(() => ID) id!: number;
  @Field(() => OriginEnum) origin!: Origin;
  @Field({ description: 'The job or dataset whose events say it, or the model.' }) sourceName!: string;
  @Field(() => ID) subject!: string;
  @Field(() => String, { nullable: true, description: 'Null where the subject is no node.' }) subjectName!:
    string | null;
  @Field({ description: 'Such as flow, schema, owner or retired.' }) aspect!: string;
  @Field({ description: 'The value in words.' }) summary!: string;
  @Field(() => JsonScalar) value!: object;
  @Field(() => ProposedEffectEnum, {
    nullable: true,
    description: 'Set only in an answer as if a proposal were merged.',
  })
  proposed?: string;
}

export const ClaimPageType = pageType('ClaimPage', ClaimType);

@ObjectType('Event', { description: 'An OpenLineage event as it is stored.' })
export class EventType {
  @Field(() => ID) id!: number;
  @Field(() => InstantScalar) at!: Instant;
  @Field({ description: "A run event's type, or JOB or DATASET." }) type!: string;
  @Field(() => String, { nullable: true }) runId!: string | null;
}

export const EventPageType = pageType('EventPage', EventType);

@ObjectType('Store')
export class StoreType {
  @Field(() => ID, { description: 'The latest.' }) commit!: number;
  @Field(() => Float) events!: number;
  @Field(() => Float) claims!: number;
  @Field(() => InstantScalar, { nullable: true }) lastEventReceived!: Instant | null;
  @Field({ description: 'A simulated clock dated its first commits, as in the demo.' }) simulated!: boolean;
  @Field(() => Int, { description: 'The version of the rules by which all of its events have been read.' })
  rulesVersion!: number;
  @Field({ description: 'Varve is deriving it again by newer rules, so some lineage may yet change.' })
  upgrading!: boolean;
  @Field({ description: 'The zone in which a bare date is a day.' }) timeZone!: string;
}

@ObjectType('RebuildResult')
export class RebuildResultType {
  @Field(() => Int, { description: 'The jobs and datasets whose events were read.' }) sources!: number;
  @Field(() => Float, {
    description: 'Events whose bodies are gone. Their ids, times and edges were read all the same.',
  })
  erasedEvents!: number;
  @Field(() => Int) claimsWritten!: number;
  @Field(() => Int) claimsClosed!: number;
  @Field(() => [ID]) commits!: number[];
}
