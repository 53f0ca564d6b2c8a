import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import type { Instant } from '#time';
import { enumOf } from '../enums.js';
import { ModelChangeType, ModelProblemType } from '../model.types.js';
import { InstantScalar } from '../scalars.js';

export const ProposalStateEnum = enumOf('ProposalState', 'How a proposal stands.', {
  OPEN: 'It waits for an approval.',
  MERGED: null,
  REJECTED: null,
  WITHDRAWN: null,
});

@ObjectType('Proposal', { description: 'A modeled change that waits for an approval, or once did.' })
export class ProposalType {
  @Field(() => ID) id!: number;
  @Field() model!: string;
  @Field(() => ProposalStateEnum) state!: string;
  @Field(() => Int, { description: 'Goes up whenever the changes or the reason do.' }) revision!: number;
  @Field({ description: 'Stands for exactly these changes and this reason. An approval names it.' })
  digest!: string;
  @Field(() => ID, { description: 'The commit that its changes were worked out on.' }) base!: number;
  @Field(() => Int) changeCount!: number;
  @Field() reason!: string;
  @Field({ description: 'Its reason, decision and changes have been erased.' }) erased!: boolean;
  @Field(() => InstantScalar) createdAt!: Instant;
  @Field(() => InstantScalar, { description: 'Its last edit, or its decision.' }) updatedAt!: Instant;
  @Field(() => String, {
    nullable: true,
    description: 'What was said on approving, rejecting or withdrawing it.',
  })
  decision!: string | null;
}

@ObjectType('RequiredApproval', { description: 'An approval that a proposal needs.' })
export class RequiredApprovalType {
  @Field(() => [String], { description: 'An approver in any one of these parties can give it.' })
  parties!: readonly string[];
  @Field({ description: 'What it is needed for, such as "changes to finance/ledger".' }) subject!: string;
  @Field(() => String, { nullable: true, description: 'Null until it has been given.' })
  approvedBy!: string | null;
}

@ObjectType('ProposalPage')
export class ProposalPageType {
  @Field(() => [ProposalType]) items!: readonly object[];
  @Field(() => String, {
    nullable: true,
    description: 'Give it as `after` for the next page. Null on the last.',
  })
  nextCursor!: string | null;
}

@ObjectType('ProposalConflict', {
  description: 'One way in which merging would no longer do what a proposal shows.',
})
export class ConflictType {
  @Field() message!: string;
  @Field(() => ID, { nullable: true, description: 'The commit that brought it about.' }) commit!:
    number | null;
  @Field(() => ModelChangeType, {
    nullable: true,
    description: 'Null where the proposal has become invalid as a whole.',
  })
  change!: ModelChangeType | null;
}

@ObjectType('ModelResult')
export class ModelResultType {
  @Field() model!: string;
  @Field() dryRun!: boolean;
  @Field(() => ID, {
    nullable: true,
    description: 'Null for a dry run, under review, and where nothing changed.',
  })
  commit!: number | null;
  @Field(() => ProposalType, {
    nullable: true,
    description: 'The proposal that this made, updated or, by leaving nothing to change, withdrew.',
  })
  proposal!: ProposalType | null;
  @Field(() => Int, {
    description: 'Claims from events that a change of rules wrote or closed. Only a commit counts any.',
  })
  rederived!: number;
  @Field(() => [ModelProblemType]) warnings!: readonly ModelProblemType[];
}
