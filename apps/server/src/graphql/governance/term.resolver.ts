import { Args, ArgsType, Context, Field, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { IsIn, IsOptional, MaxLength } from 'class-validator';
import * as governance from '#governance';
import type { DefinedTerm } from '#governance';
import type { GraphNode } from '#lineage';
import { TERM_STATUSES } from '#model';
import { Allow, READERS } from '../allow.js';
import { PageArgs } from '../common.inputs.js';
import type { RequestContext } from '../context.js';
import type { Page } from '../paging.js';
import { costly, nestedList, sliceOf } from '../slices.js';
import { IdArgs, IdPageArgs } from './args.js';
import { NodeListType, OwnershipType, PolicyType, TermPageType, TermType } from './types.js';

@ArgsType()
class TermsArgs extends PageArgs {
  @Field(() => String, { nullable: true, description: 'Words that its names or its definition must hold.' })
  @IsOptional()
  @MaxLength(1000)
  text?: string | null;

  @Field(() => String, { nullable: true, description: 'draft, approved or deprecated.' })
  @IsOptional()
  @IsIn(TERM_STATUSES)
  status?: string | null;

  @Field(() => Boolean, { nullable: true })
  critical?: boolean | null;
}

@Resolver(() => TermType)
export class TermResolver {
  @Allow(...READERS)
  @Query(() => TermPageType, {
    description: 'The glossary. Matches in a name or synonym come first.',
    ...costly(20),
  })
  terms(@Args() args: TermsArgs, @Context() context: RequestContext): Promise<Page<DefinedTerm>> {
    return sliceOf(context, args, (view) => governance.searchTerms(view, args));
  }

  @Allow(...READERS)
  @Query(() => TermType)
  async term(@Args() { id, at }: IdArgs, @Context() context: RequestContext): Promise<DefinedTerm> {
    return governance.requireTerm(await context.view(at), id);
  }

  @Allow(...READERS)
  @Query(() => NodeListType, { description: 'Where a term is used at that moment.', ...costly(20) })
  termUses(@Args() args: IdPageArgs, @Context() context: RequestContext): Promise<Page<GraphNode>> {
    return sliceOf(context, args, async (view) =>
      governance.usesOf(await governance.requireTerm(view, args.id)),
    );
  }

  @Allow(...READERS)
  @Query(() => NodeListType, {
    description: 'What is marked critical, or linked to a term that is.',
    ...costly(20),
  })
  criticalElements(@Args() args: PageArgs, @Context() context: RequestContext): Promise<Page<GraphNode>> {
    return sliceOf(context, args, governance.criticalElements);
  }

  @ResolveField(() => TermType, { nullable: true })
  parent({ view, parent }: DefinedTerm): Promise<DefinedTerm | null> | null {
    return parent === undefined ? null : governance.termWithId(view, parent);
  }

  @ResolveField(() => [TermType], { complexity: nestedList })
  children({ view, id }: DefinedTerm): Promise<DefinedTerm[]> {
    return governance.searchTerms(view, { parent: id });
  }

  @ResolveField(() => [OwnershipType])
  owners({ view, id }: DefinedTerm): Promise<governance.Ownership[]> {
    return governance.ownersOfTerm(view, id);
  }

  @ResolveField(() => [PolicyType], { description: 'Its own, and those of broader terms.' })
  async policies(term: DefinedTerm): Promise<governance.DefinedPolicy[]> {
    return (await governance.linksOfTerm(term)).map(({ policy }) => policy);
  }
}
