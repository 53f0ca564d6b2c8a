import { Args, ArgsType, Context, Field, Mutation, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Length } from 'class-validator';
import { rebuild, type RebuildResult, RULES_VERSION, RulesUpgrade, rulesVersionOf } from '#ingest';
import { type Commit, Ledger } from '#ledger';
import { Allow, READERS } from './allow.js';
import { PageArgs } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { CommitPageType, CommitType, RebuildResultType, StoreType } from './ledger.types.js';
import { openPage, type Page, pageOf } from './paging.js';

@ArgsType()
class CommitsArgs extends PageArgs {
  @Field({ defaultValue: false })
  includeIntake!: boolean;
}

@ArgsType()
class RebuildArgs {
  @Field({ defaultValue: 'Derive the claims from the events again' })
  @Length(1, 10_000)
  reason!: string;
}

@Resolver(() => CommitType)
export class CommitResolver {
  constructor(private readonly ledger: Ledger) {}

  @Allow(...READERS)
  @Query(() => CommitPageType, { description: 'The commit log up to that moment, newest first.' })
  async commits(@Args() args: CommitsArgs, @Context() context: RequestContext): Promise<Page<Commit>> {
    const { view, after } = await openPage(context, args);
    const upTo = after ? after[1] - 1 : view.snapshot.commit;
    const commits = await this.ledger.commits.page(upTo, args.first + 1, args.includeIntake);
    return pageOf(view, commits.slice(0, args.first), commits.length > args.first, (last) => [
      0,
      last.number,
    ]);
  }

  @Allow(...READERS)
  @Query(() => StoreType)
  async store(@Context() context: RequestContext): Promise<StoreType> {
    const timeZone = context.calendarOf(await context.view()).zone;
    const rulesVersion = await rulesVersionOf(this.ledger.sql);
    const upgrading = rulesVersion < RULES_VERSION;
    return { ...(await this.ledger.status()), rulesVersion, upgrading, timeZone };
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => RebuildResultType, {
    description: 'Derives all claims from the events again; a difference is a new commit.',
  })
  async rebuild(
    @Args() { reason }: RebuildArgs,
    @Context() { principal }: RequestContext,
  ): Promise<RebuildResult> {
    // What newer rules change must be recorded as an upgrade, and not as a correction.
    await new RulesUpgrade(this.ledger).run();
    return rebuild(this.ledger, principal, reason);
  }

  @ResolveField(() => Boolean, { description: 'Someone other than its actor approved it.' })
  reviewed(commit: Commit): boolean {
    return commit.approver !== null;
  }

  @ResolveField(() => Boolean, { description: 'It needed an approval, and an administrator did without.' })
  bypassedReview(commit: Commit): boolean {
    return commit.bypassedReview ?? false;
  }

  @ResolveField(() => Boolean, { description: 'It wiped claims from their very start.' })
  correction(commit: Commit): boolean {
    return commit.correction ?? false;
  }
}
