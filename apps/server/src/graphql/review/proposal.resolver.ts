import { Args, Context, Int, Query, ResolveField, Resolver } from '@nestjs/graphql';
import type { Caller } from '#access';
import type { Commit } from '#ledger';
import { memoize, sortedUnique } from '#model';
import { type Conflict, type Preview, type Proposal, type ProposalStanding, Review } from '#review';
import { Allow, READERS } from '../allow.js';
import type { RequestContext } from '../context.js';
import { ModelHomeEnum } from '../enums.js';
import { CommitType } from '../ledger.types.js';
import { ModelChangeType, ModelProblemType, NewNodeType } from '../model.types.js';
import { ProposalArgs, ProposalsArgs } from './proposal.inputs.js';
import { ConflictType, ProposalPageType, ProposalType, RequiredApprovalType } from './proposal.types.js';

@Resolver(() => ProposalType)
export class ProposalResolver {
  private readonly previewOf = memoize((proposal: Proposal) => this.review.preview(proposal));
  private readonly standingFor = memoize((caller: Caller) =>
    memoize((proposal: Proposal): Promise<ProposalStanding> => this.review.reviewersOf(proposal, caller)),
  );

  constructor(private readonly review: Review) {}

  @Allow(...READERS)
  @Query(() => ProposalType, { nullable: true })
  proposal(@Args() { id }: ProposalArgs): Promise<Proposal | null> {
    return this.review.find(Number(id));
  }

  @Allow(...READERS)
  @Query(() => ProposalPageType, { description: 'Newest first, as they stand now.' })
  async proposals(
    @Args() { state, model, waitsForMe, first, after }: ProposalsArgs,
    @Context() { principal }: RequestContext,
  ): Promise<ProposalPageType> {
    const filter = {
      state,
      model,
      before: after == null ? null : Number(after),
      waitingFor: waitsForMe ? principal : null,
    };
    const { proposals, more } = await this.review.list(filter, first);
    return { items: proposals, nextCursor: more ? String(proposals.at(-1)?.id) : null };
  }

  @ResolveField(() => String, { description: 'The person whose change it is.' })
  author({ author }: Proposal): string {
    return author.name;
  }

  @ResolveField(() => [String], {
    description: 'Everyone whose key has submitted to it: the author, or their pipelines.',
  })
  submittedBy({ submitters }: Proposal): string[] {
    return submitters.map(({ name }) => name);
  }

  @ResolveField(() => String, { nullable: true })
  decidedBy({ decider }: Proposal): string | null {
    return decider?.name ?? null;
  }

  @ResolveField(() => CommitType, { nullable: true, description: 'The commit that merged it.' })
  commit({ commit }: Proposal, _args: unknown, context: RequestContext): Promise<Commit> | null {
    return commit === null ? null : context.commits.load(commit);
  }

  @ResolveField(() => [ModelChangeType], { description: 'All that an approval is for.' })
  async changes(proposal: Proposal): Promise<Preview['changes']> {
    return (await this.previewOf(proposal)).changes;
  }

  @ResolveField(() => ModelHomeEnum, {
    nullable: true,
    description: 'The one route that may update it. Null once it is erased.',
    complexity: 20,
  })
  keptIn(proposal: Proposal): Promise<string | null> {
    return this.review.routeOf(proposal);
  }

  @ResolveField(() => [NewNodeType])
  async newNodes(proposal: Proposal): Promise<Preview['newNodes']> {
    return (await this.previewOf(proposal)).newNodes;
  }

  @ResolveField(() => [ModelProblemType])
  async warnings(proposal: Proposal): Promise<Preview['warnings']> {
    return (await this.previewOf(proposal)).warnings;
  }

  @ResolveField(() => [ConflictType], {
    description: 'Where it conflicts with the latest commit. It cannot be merged until there is none.',
    complexity: ({ childComplexity }) => 200 + childComplexity,
  })
  conflicts(proposal: Proposal): Promise<Conflict[]> {
    return this.review.conflictsOf(proposal);
  }

  @ResolveField(() => Int, {
    nullable: true,
    description:
      'Claims from events that its rules would write or close now. Null unless it could be merged.',
    complexity: 200,
  })
  rederived(proposal: Proposal): Promise<number | null> {
    return this.review.rederivedBy(proposal);
  }

  @ResolveField(() => [String], {
    description: 'The parties whose members alone approve it. Empty where any approver may.',
  })
  async maintainers(proposal: Proposal, _args: unknown, { principal }: RequestContext): Promise<string[]> {
    const { requirements } = await this.standingFor(principal)(proposal);
    return sortedUnique(requirements.flatMap(({ handles }) => handles));
  }

  @ResolveField(() => [RequiredApprovalType], {
    description:
      "Those of the model's maintainers, and of whoever answers for a node whose owners it changes.",
  })
  async requiredApprovals(
    proposal: Proposal,
    _args: unknown,
    { principal }: RequestContext,
  ): Promise<RequiredApprovalType[]> {
    const { requirements } = await this.standingFor(principal)(proposal);
    return requirements.map(({ handles, subject, approvedBy }) => ({
      parties: handles,
      subject,
      approvedBy,
    }));
  }

  @ResolveField(() => String, {
    nullable: true,
    description: 'Why the caller may not approve it. Null where they may.',
  })
  async whyNotMe(proposal: Proposal, _args: unknown, { principal }: RequestContext): Promise<string | null> {
    return (await this.standingFor(principal)(proposal)).bar;
  }
}
