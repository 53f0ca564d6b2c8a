import { Args, Context, Query, ResolveField, Resolver } from '@nestjs/graphql';
import type { PathStep } from '#governance';
import {
  type Affected,
  type AffectedField,
  ifChanged,
  ifDropped,
  ifRenamed,
  ifRetired,
  ifRetyped,
  type Impact,
  impactOf,
  pathOf,
  withStalledReports,
} from '#impact';
import { Ledger } from '#ledger';
import { requireNode } from '#lineage';
import { VarveError } from '#model';
import { Modeling, parseModel } from '#modeling';
import { Allow, READERS } from '../allow.js';
import type { RequestContext } from '../context.js';
import { PathStepType } from '../governance/types.js';
import { momentOf, MomentType } from '../paging.js';
import { costly } from '../slices.js';
import { ImpactArgs, WhatIfArgs } from './impact.inputs.js';
import { AffectedFieldType, AffectedType, ImpactType } from './impact.types.js';

@Resolver(() => ImpactType)
export class ImpactResolver {
  constructor(
    private readonly ledger: Ledger,
    private readonly modeling: Modeling,
  ) {}

  @Allow(...READERS)
  @Query(() => ImpactType, {
    description: 'What depends on a dataset, field or job, and whom to tell.',
    ...costly(100),
  })
  async impact(
    @Args() { of, at, lookback }: ImpactArgs,
    @Context() context: RequestContext,
  ): Promise<Impact> {
    return impactOf(await requireNode(await context.view(at), of), lookback);
  }

  @Allow(...READERS)
  @Query(() => ImpactType, {
    description: 'What a change would break or alter. It writes nothing.',
    ...costly(500),
  })
  async whatIf(@Args() args: WhatIfArgs, @Context() context: RequestContext): Promise<Impact> {
    return withStalledReports(await this.effectsOf(args, context));
  }

  private async effectsOf({ change, at, lookback }: WhatIfArgs, context: RequestContext): Promise<Impact> {
    const { drop, rename, retype, retire, model, proposal } = change;
    if (Object.values(change).filter((part) => part != null).length !== 1)
      throw new VarveError(
        'BAD_USER_INPUT',
        'A change has exactly one of drop, rename, retype, retire, model and proposal.',
      );
    if (proposal != null && at?.proposal != null)
      throw new VarveError('BAD_USER_INPUT', 'Give a proposal as the change or in `at`, not in both.');
    const view = await context.view(at);
    if (drop) return ifDropped(await requireNode(view, drop), lookback);
    if (rename) return ifRenamed(await requireNode(view, rename.of), rename.to, lookback);
    if (retype) return ifRetyped(await requireNode(view, retype.of), retype.to, lookback);
    if (retire) return ifRetired(await requireNode(view, retire), lookback);
    if (model == null) {
      const merged = await context.view({
        asOf: at?.asOf,
        knownAt: at?.knownAt,
        commit: at?.commit,
        proposal,
      });
      return ifChanged(this.ledger, view, merged, `If proposal ${Number(proposal)} is merged`, lookback);
    }
    const prepared = await this.modeling.prepare(view.snapshot, parseModel(model), 'FILES');
    const applied = await this.modeling.viewIfChanged(view, prepared);
    return ifChanged(this.ledger, view, applied, `If the model ${prepared.model} is applied`, lookback);
  }

  @ResolveField(() => MomentType)
  at({ view }: Impact): MomentType {
    return momentOf(view);
  }
}

const PATH = { description: 'From where the change begins: the shortest of the most telling paths.' };

@Resolver(() => AffectedType)
export class AffectedResolver {
  @ResolveField(() => [PathStepType], PATH)
  path(affected: Affected): Promise<PathStep[]> {
    return pathOf(affected);
  }
}

@Resolver(() => AffectedFieldType)
export class AffectedFieldResolver {
  @ResolveField(() => [PathStepType], PATH)
  path(field: AffectedField): Promise<PathStep[]> {
    return pathOf(field);
  }
}
