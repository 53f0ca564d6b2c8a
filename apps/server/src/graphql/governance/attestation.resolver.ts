import { Args, ArgsType, Context, Field, ID, Mutation, ResolveField, Resolver } from '@nestjs/graphql';
import { IsOptional, Length } from 'class-validator';
import { attest, type Standing } from '#governance';
import { Ledger } from '#ledger';
import { requireDataset } from '#lineage';
import { Calendar } from '#time';
import { Allow, READERS } from '../allow.js';
import type { RequestContext } from '../context.js';
import { momentOf, MomentType } from '../paging.js';
import { InstantScalar, readInstant } from '../scalars.js';
import { costly } from '../slices.js';
import { LookbackArgs } from './args.js';
import { AttestationType } from './coverage.types.js';

@ArgsType()
class AttestArgs extends LookbackArgs {
  @Field(() => InstantScalar, {
    nullable: true,
    description: 'The last day before it is overdue. By default 365 days after asOf.',
  })
  reviewBy?: string | null;

  @Field(() => ID, { nullable: true, description: 'Which owner, where the caller belongs to several.' })
  party?: string | null;

  @Field(() => String, {
    nullable: true,
    description: "The owner's own words; they are the commit's reason.",
  })
  @IsOptional()
  @Length(1, 10_000)
  statement?: string | null;
}

@Resolver(() => AttestationType)
export class AttestationResolver {
  constructor(
    private readonly ledger: Ledger,
    private readonly calendar: Calendar,
  ) {}

  @Allow(...READERS)
  @Mutation(() => AttestationType, {
    description:
      "Vouches for a report's upstream as it is at that moment. Only a member of one of its owners can.",
    ...costly(100),
  })
  async attest(
    @Args() { of, at, reviewBy, ...options }: AttestArgs,
    @Context() context: RequestContext,
  ): Promise<Standing> {
    const report = await requireDataset(await context.view(at), of);
    return attest(this.ledger, report, {
      ...options,
      now: await context.view(),
      caller: context.principal,
      reviewBy: readInstant('reviewBy', reviewBy, (text) => this.calendar.end(text)),
    });
  }

  @ResolveField(() => MomentType, { description: 'The moment that was attested.' })
  at({ attested }: Standing): MomentType {
    return momentOf(attested);
  }
}
