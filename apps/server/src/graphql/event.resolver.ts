import { Args, Context, Query, ResolveField, Resolver } from '@nestjs/graphql';
import type { Commit, StoredEvent } from '#ledger';
import { requireNode } from '#lineage';
import { readEvent } from '#openlineage';
import { eventsOf } from '#runs';
import { Allow, READERS } from './allow.js';
import { NodePageArgs } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { CommitType, EventPageType, EventType } from './ledger.types.js';
import { openPage, type Page, pageOf } from './paging.js';

@Resolver(() => EventType)
export class EventResolver {
  @Allow(...READERS)
  @Query(() => EventPageType, {
    description: "A job's events, or a dataset's DatasetEvents, up to asOf, newest first.",
  })
  async events(@Args() args: NodePageArgs, @Context() context: RequestContext): Promise<Page<StoredEvent>> {
    const { view, after } = await openPage(context, args);
    const events = await eventsOf(await requireNode(view, args.of), after, args.first + 1);
    return pageOf(view, events.slice(0, args.first), events.length > args.first, (last) => [
      last.at,
      last.id,
    ]);
  }

  @ResolveField(() => CommitType)
  commit({ commit }: StoredEvent, _args: unknown, context: RequestContext): Promise<Commit> {
    return context.commits.load(commit);
  }

  @ResolveField(() => String, { description: 'Who sent it, as authenticated.' })
  async sender({ id }: StoredEvent, _args: unknown, context: RequestContext): Promise<string> {
    return (await context.eventBodies.load(id)).sender;
  }

  @ResolveField(() => String, {
    nullable: true,
    description: 'Its JSON as received, but for masked secrets.',
  })
  async body({ id }: StoredEvent, _args: unknown, context: RequestContext): Promise<string | null> {
    return (await context.eventBodies.load(id)).text;
  }

  @ResolveField(() => [String], { description: 'Its malformed facets, which are kept but not used.' })
  async warnings({ id }: StoredEvent, _args: unknown, context: RequestContext): Promise<readonly string[]> {
    const { text } = await context.eventBodies.load(id);
    return text === null ? [] : readEvent(text).warnings;
  }
}
