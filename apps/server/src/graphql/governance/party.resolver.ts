import { Args, Context, Query, Resolver } from '@nestjs/graphql';
import { type Holding, holdingsOf, partiesIn, type Party } from '#governance';
import { Allow, READERS } from '../allow.js';
import { PageArgs } from '../common.inputs.js';
import type { RequestContext } from '../context.js';
import type { Page } from '../paging.js';
import { costly, sliceOf } from '../slices.js';
import { IdArgs, IdPageArgs } from './args.js';
import { HoldingPageType, PartyPageType, PartyType } from './types.js';

@Resolver()
export class PartyResolver {
  @Allow(...READERS)
  @Query(() => PartyPageType)
  parties(@Args() args: PageArgs, @Context() context: RequestContext): Promise<Page<Party>> {
    return sliceOf(context, args, async (view) => (await partiesIn(view)).all);
  }

  @Allow(...READERS)
  @Query(() => PartyType)
  async party(@Args() { id, at }: IdArgs, @Context() context: RequestContext): Promise<Party> {
    return (await partiesIn(await context.view(at))).require(id);
  }

  @Allow(...READERS)
  @Query(() => HoldingPageType, {
    description: 'What models have given a party or handed over to it, without what inherits from those.',
    ...costly(20),
  })
  holdings(@Args() args: IdPageArgs, @Context() context: RequestContext): Promise<Page<Holding>> {
    return sliceOf(context, args, async (view) => holdingsOf((await partiesIn(view)).require(args.id)));
  }
}
