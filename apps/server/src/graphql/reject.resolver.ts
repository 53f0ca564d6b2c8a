import { Args, Context, Int, Mutation, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { type Reject, Rejects, Replay, type ReplayResult } from '#ingest';
import { Allow } from './allow.js';
import type { RequestContext } from './context.js';
import {
  ChosenRejectsArgs,
  RejectArgs,
  RejectPageArgs,
  RejectPageType,
  RejectType,
  ReplayArgs,
  ReplayResultType,
} from './reject.types.js';

@Resolver(() => RejectType)
export class RejectResolver {
  constructor(
    private readonly list: Rejects,
    private readonly replay: Replay,
  ) {}

  @Allow('ADMINISTRATOR')
  @Query(() => RejectPageType, { description: 'What intake refused, newest first.' })
  async rejects(@Args() { first, after }: RejectPageArgs): Promise<RejectPageType> {
    const found = await this.list.latest(first + 1, after == null ? null : Number(after));
    const items = found.slice(0, first);
    const nextCursor = found.length > first ? String(items.at(-1)?.id) : null;
    return { items, nextCursor, total: await this.list.count() };
  }

  @Allow('ADMINISTRATOR')
  @Query(() => RejectType)
  async reject(@Args() { id }: RejectArgs): Promise<Reject | undefined> {
    return (await this.list.chosen([Number(id)]))[0];
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => ReplayResultType, { description: 'Sends rejects through intake again.' })
  replayRejects(
    @Args() { ids, body }: ReplayArgs,
    @Context() { principal }: RequestContext,
  ): Promise<ReplayResult> {
    return this.replay.run(ids?.map(Number) ?? null, body ?? null, principal);
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => Int, { description: 'Takes rejects off the list, and tells how many.' })
  async discardRejects(@Args() { ids }: ChosenRejectsArgs): Promise<number> {
    return this.list.remove(await this.list.chosen(ids?.map(Number) ?? null));
  }

  @ResolveField(() => String, { description: 'Who sent it, as authenticated, or `kafka:` and its topic.' })
  sender({ sender }: Reject): string {
    return sender.name;
  }

  @ResolveField(() => String, { nullable: true, description: 'As received, but for masked secrets.' })
  body({ id }: Reject): Promise<string | null> {
    return this.list.bodyOf(id);
  }
}
