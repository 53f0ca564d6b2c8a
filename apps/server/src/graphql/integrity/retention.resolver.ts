import {
  Args,
  ArgsType,
  Context,
  Field,
  Float,
  ID,
  Int,
  Mutation,
  ObjectType,
  Query,
  Resolver,
} from '@nestjs/graphql';
import { IsOptional, Length, Max, Min } from 'class-validator';
import { type Expiry, Retention, retentionDays } from '#integrity';
import { VarveError } from '#model';
import { Allow, READERS } from '../allow.js';
import { AtArgs } from '../common.inputs.js';
import type { RequestContext } from '../context.js';
import { costly } from '../slices.js';

const MAX_DAYS = 36_500;

@ObjectType('RetentionSetting')
class RetentionSettingType {
  @Field(() => Int, { nullable: true }) days!: number | null;
  @Field(() => ID, { nullable: true, description: 'Null where it stood so already.' }) commit!: number | null;
}

@ObjectType('Expiry')
class ExpiryType {
  @Field(() => Int, { nullable: true, description: 'Null where bodies are kept for ever.' }) days!:
    number | null;
  @Field() dryRun!: boolean;
  @Field(() => Float, { description: 'Events whose bodies were erased, or would be.' }) expired!: number;
  @Field(() => Float, { description: 'Events that are as old, and are kept as the evidence of a filing.' })
  spared!: number;
  @Field(() => [ID]) commits!: number[];
}

@ArgsType()
class SetRetentionArgs {
  @Field(() => Int, { nullable: true, description: 'Null keeps them for ever.' })
  @IsOptional()
  @Min(1)
  @Max(MAX_DAYS)
  days?: number | null;

  @Field()
  @Length(1, 10_000)
  reason!: string;
}

@ArgsType()
class ExpireArgs {
  @Field({ defaultValue: false })
  dryRun!: boolean;

  @Field(() => Int, { nullable: true, description: 'For a dry run: in place of the setting.' })
  @IsOptional()
  @Min(1)
  @Max(MAX_DAYS)
  days?: number | null;
}

@Resolver()
export class RetentionResolver {
  constructor(private readonly retention: Retention) {}

  @Allow(...READERS)
  @Query(() => Int, {
    nullable: true,
    description: "The age at which an event's body expires, as set at that moment's commit. Null for never.",
  })
  async retentionDays(@Args() { at }: AtArgs, @Context() context: RequestContext): Promise<number | null> {
    return retentionDays((await context.view(at)).snapshot);
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => RetentionSettingType, {
    description: "Sets how long events' bodies are kept, as a commit.",
  })
  async setRetention(
    @Args() { days = null, reason }: SetRetentionArgs,
    @Context() { principal }: RequestContext,
  ): Promise<RetentionSettingType> {
    return { days, commit: await this.retention.set(principal, days, reason) };
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => ExpiryType, {
    description: "Expires old events' bodies now, as the server does daily.",
    ...costly(1500),
  })
  expireEvents(
    @Args() { dryRun, days }: ExpireArgs,
    @Context() { principal }: RequestContext,
  ): Promise<Expiry> {
    if (days != null && !dryRun)
      throw new VarveError(
        'BAD_USER_INPUT',
        'days is for a dry run. Only the setting on record expires anything.',
      );
    return this.retention.expire(principal, { dryRun, trialDays: days });
  }
}
