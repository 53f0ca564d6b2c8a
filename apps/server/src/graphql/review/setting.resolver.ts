import { Args, Context, Field, ID, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { Ledger } from '#ledger';
import { isReviewRequired, setReview } from '#review';
import { Allow, READERS } from '../allow.js';
import { AtArgs } from '../common.inputs.js';
import type { RequestContext } from '../context.js';
import { SetReviewArgs } from './proposal.inputs.js';

@ObjectType('ReviewSetting')
class ReviewSettingType {
  @Field() required!: boolean;
  @Field(() => ID, { nullable: true, description: 'Null where it stood so already.' }) commit!: number | null;
}

@Resolver()
export class SettingResolver {
  constructor(private readonly ledger: Ledger) {}

  @Allow(...READERS)
  @Query(() => Boolean, {
    description:
      "Whether a modeled change made with a credential needed an approval at that moment's commit.",
  })
  async reviewRequired(@Args() { at }: AtArgs, @Context() context: RequestContext): Promise<boolean> {
    return isReviewRequired((await context.view(at)).snapshot);
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => ReviewSettingType, { description: 'Turns review on or off, as a commit.' })
  async setReview(
    @Args() { required, reason }: SetReviewArgs,
    @Context() { principal }: RequestContext,
  ): Promise<ReviewSettingType> {
    return { required, commit: await setReview(this.ledger, principal, required, reason) };
  }
}
