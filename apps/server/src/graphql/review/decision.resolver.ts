import { Args, Context, Mutation, Resolver } from '@nestjs/graphql';
import { type ModelResult, type Proposal, Review } from '#review';
import { Allow } from '../allow.js';
import type { RequestContext } from '../context.js';
import { ApproveArgs, RefreshArgs, RejectArgs, WithdrawArgs } from './proposal.inputs.js';
import { ModelResultType, ProposalType } from './proposal.types.js';

@Resolver()
export class DecisionResolver {
  constructor(private readonly review: Review) {}

  @Allow('APPROVER')
  @Mutation(() => ProposalType, {
    description:
      'Approves exactly the content of that digest, and merges it once it has every approval that it needs.',
  })
  approveProposal(
    @Args() { id, ...approval }: ApproveArgs,
    @Context() { principal }: RequestContext,
  ): Promise<Proposal> {
    return this.review.approve(principal, Number(id), approval);
  }

  @Allow('APPROVER')
  @Mutation(() => ProposalType)
  rejectProposal(
    @Args() { id, reason }: RejectArgs,
    @Context() { principal }: RequestContext,
  ): Promise<Proposal> {
    return this.review.reject(principal, Number(id), reason);
  }

  @Allow('MODELER')
  @Mutation(() => ProposalType, { description: 'For its author.' })
  withdrawProposal(
    @Args() { id, reason }: WithdrawArgs,
    @Context() { principal }: RequestContext,
  ): Promise<Proposal> {
    return this.review.withdraw(principal, Number(id), reason ?? null);
  }

  @Allow('MODELER')
  @Mutation(() => ModelResultType, {
    description: 'For its author: works it out again on the latest commit, which ends its conflicts.',
  })
  refreshProposal(
    @Args() { id, correct }: RefreshArgs,
    @Context() { principal }: RequestContext,
  ): Promise<ModelResult> {
    return this.review.refresh(principal, Number(id), correct);
  }
}
