import { ArgsType, Field, ID, Int } from '@nestjs/graphql';
import { IsOptional, Length, Matches, Max, Min } from 'class-validator';
import { type ProposalState, SHORT_DIGEST } from '#review';
import { IsProposalId, MAX_PAGE } from '../common.inputs.js';
import { ProposalStateEnum } from './proposal.types.js';

const IsReason = (): PropertyDecorator =>
  Matches(/^(?=\s*\S)[^]{1,10000}$/, { message: '$property must say why, in at most 10,000 characters' });

@ArgsType()
export class ProposalArgs {
  @Field(() => ID)
  @IsProposalId()
  id!: string;
}

@ArgsType()
export class ProposalsArgs {
  @Field(() => ProposalStateEnum, { nullable: true, description: 'By default all.' })
  state?: ProposalState | null;

  @Field(() => String, { nullable: true })
  @IsOptional()
  @Length(1, 200)
  model?: string | null;

  @Field({ defaultValue: false, description: 'Only the open ones that the caller may approve.' })
  waitsForMe!: boolean;

  @Field(() => Int, { defaultValue: 50, description: `At most ${MAX_PAGE}.` })
  @Min(1)
  @Max(MAX_PAGE)
  first!: number;

  @Field(() => String, { nullable: true, description: "The page before's nextCursor." })
  @IsOptional()
  @Matches(/^\d{1,9}$/, { message: '$property must be the nextCursor of an earlier page' })
  after?: string | null;
}

@ArgsType()
export class WithdrawArgs extends ProposalArgs {
  @Field(() => String, { nullable: true })
  @IsOptional()
  @IsReason()
  reason?: string | null;
}

@ArgsType()
export class ApproveArgs extends WithdrawArgs {
  @Field({ description: `The digest of what you read, or at least its first ${SHORT_DIGEST} characters.` })
  @Matches(new RegExp(`^[0-9a-f]{${SHORT_DIGEST},64}$`, 'i'), {
    message: `$property must be the proposal's digest, or at least its first ${SHORT_DIGEST} characters`,
  })
  digest!: string;

  @Field({
    defaultValue: false,
    description: 'For an administrator: merges it as unreviewed, and the commit says so.',
  })
  bypassReview!: boolean;
}

@ArgsType()
export class RejectArgs extends ProposalArgs {
  @Field()
  @IsReason()
  reason!: string;
}

@ArgsType()
export class RefreshArgs extends ProposalArgs {
  @Field({ defaultValue: false, description: 'Allows wiping claims that it did not wipe before.' })
  correct!: boolean;
}

@ArgsType()
export class SetReviewArgs {
  @Field()
  required!: boolean;

  @Field()
  @IsReason()
  reason!: string;
}
