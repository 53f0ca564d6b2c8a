import { Args, Context, Query, ResolveField, Resolver } from '@nestjs/graphql';
import {
  type AppliedPolicy,
  type DefinedPolicy,
  pathOf,
  type PathStep,
  policiesIn,
  reachOf,
  requirePolicy,
} from '#governance';
import { describeCheck } from '#model';
import { Allow, READERS } from '../allow.js';
import { PageArgs } from '../common.inputs.js';
import type { RequestContext } from '../context.js';
import type { Page } from '../paging.js';
import { costly, nestedList, sliceOf } from '../slices.js';
import { IdArgs, IdPageArgs } from './args.js';
import * as types from './types.js';

@Resolver(() => types.PolicyType)
export class PolicyResolver {
  @Allow(...READERS)
  @Query(() => types.PolicyPageType)
  policies(@Args() args: PageArgs, @Context() context: RequestContext): Promise<Page<DefinedPolicy>> {
    return sliceOf(context, args, async (view) => [...(await policiesIn(view)).values()]);
  }

  @Allow(...READERS)
  @Query(() => types.PolicyType)
  async policy(@Args() { id, at }: IdArgs, @Context() context: RequestContext): Promise<DefinedPolicy> {
    return requirePolicy(await context.view(at), id);
  }

  @Allow(...READERS)
  @Query(() => types.AppliedPolicyPageType, {
    description: 'Every dataset, job and field that a policy is attached to or has reached.',
    ...costly(500),
  })
  policyReach(@Args() args: IdPageArgs, @Context() context: RequestContext): Promise<Page<AppliedPolicy>> {
    return sliceOf(context, args, async (view) => reachOf(await requirePolicy(view, args.id)));
  }

  @ResolveField(() => [types.CheckType])
  checks({ checks = [] }: DefinedPolicy): types.CheckType[] {
    return checks.map((check) => ({ ...check, summary: describeCheck(check) }));
  }
}

@Resolver(() => types.AppliedPolicyType)
export class AppliedPolicyResolver {
  @ResolveField(() => [types.PathStepType], {
    description: 'A shortest way from where it is attached to the node, both included.',
    complexity: nestedList,
  })
  path(applied: AppliedPolicy): Promise<PathStep[]> {
    return pathOf(applied);
  }
}
