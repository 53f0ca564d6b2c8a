import { Args, Context, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import * as audit from '#audit';
import type { Filed } from '#audit';
import { attestationOf, type Difference, partiesIn, type Party, type Standing } from '#governance';
import { type Commit, Ledger } from '#ledger';
import { type Lineage, lineageOf, requireDataset } from '#lineage';
import { Calendar, type Instant } from '#time';
import { Allow, READERS } from '../allow.js';
import type { RequestContext } from '../context.js';
import { AttestationType, DifferenceType } from '../governance/coverage.types.js';
import { PartyType } from '../governance/types.js';
import { CommitType } from '../ledger.types.js';
import { LineageType } from '../lineage.types.js';
import { momentOf, MomentType, type Page } from '../paging.js';
import { InstantScalar, readInstant } from '../scalars.js';
import { costly, sliceOf } from '../slices.js';
import {
  FilingArgs,
  FilingsArgs,
  RecordFilingArgs,
  ResolveArgs,
  ResolveUpgradeArgs,
  VoidFilingArgs,
} from './filing.args.js';
import * as types from './types.js';

const numberOf = (id: string | null | undefined): number | null => (id == null ? null : Number(id));

@Resolver(() => types.FilingType)
export class FilingResolver {
  constructor(
    private readonly ledger: Ledger,
    private readonly calendar: Calendar,
  ) {}

  @Allow(...READERS)
  @Query(() => types.FilingPageType, {
    description: 'Those filed by that moment, the latest first.',
    ...costly(100),
  })
  filings(@Args() args: FilingsArgs, @Context() context: RequestContext): Promise<Page<Filed>> {
    return sliceOf(context, args, async (view) => {
      const report = args.of ? await requireDataset(view, args.of) : null;
      const found = await audit.findFilings(
        view,
        { report, state: args.state, waiting: args.waiting, owner: args.mine ? context.principal : null },
        context.sourcesOf(view),
      );
      return found.filter(({ voiding }) => !voiding || args.includeVoid || args.state === 'VOID');
    });
  }

  @Allow(...READERS)
  @Query(() => types.FilingType)
  async filing(@Args() { id, at }: FilingArgs, @Context() context: RequestContext): Promise<Filed> {
    return audit.requireFiling(await context.view(at), Number(id));
  }

  @Allow(...READERS)
  @Mutation(() => types.FilingType, {
    description:
      'Records that a report was filed. Only a member of one of its owners can. A retry gives the same filing.',
  })
  async recordFiling(
    @Args() { of, periodFrom, periodTo, ...args }: RecordFilingArgs,
    @Context() context: RequestContext,
  ): Promise<Filed & { repeated: boolean }> {
    const { calendar } = this;
    const now = await context.view();
    // Today's last instant has not come, and a bare date means only that it was on that day.
    const past = (text: string): Instant =>
      text.trim() === calendar.day(now.asOf) ? now.asOf : calendar.moment(text);
    const request = {
      ...args,
      caller: context.principal,
      period: {
        from: readInstant('periodFrom', periodFrom, (text) => calendar.start(text)),
        to: readInstant('periodTo', periodTo, (text) => calendar.end(text)),
      },
      producedAt: readInstant('producedAt', args.producedAt, past),
      producedFrom: readInstant('producedAt', args.producedAt, (text) => calendar.start(text)),
      filedAt: readInstant('filedAt', args.filedAt, past),
      commit: numberOf(args.commit),
    };
    const { id, repeated } = await audit.recordFiling(
      this.ledger,
      await requireDataset(now, of),
      request,
      context.views,
    );
    const after = await context.viewAfterWriting(Math.max(id, now.snapshot.commit));
    return { ...(await audit.requireFiling(after, id)), repeated };
  }

  @Allow(...READERS)
  @Mutation(() => types.FilingType, {
    description:
      'Says on the record that a filing was a mistake. Only a member of an owner of its report can.',
  })
  async voidFiling(
    @Args() { filing: id, reason, party }: VoidFilingArgs,
    @Context() context: RequestContext,
  ): Promise<Filed> {
    const filing = await audit.requireFiling(await context.view(), Number(id));
    const commit = await audit.voidFiling(this.ledger, filing, { caller: context.principal, reason, party });
    return audit.requireFiling(await context.viewAfterWriting(commit), filing.id);
  }

  @Allow(...READERS)
  @Mutation(() => types.FilingType, {
    description:
      'Answers all that has changed upstream of a filing. Only a member of an owner of its report can.',
  })
  async resolveRestatement(
    @Args() { filing: id, ...args }: ResolveArgs,
    @Context() context: RequestContext,
  ): Promise<Filed> {
    const filing = await audit.requireFiling(await context.view(), Number(id));
    const request = {
      ...args,
      caller: context.principal,
      refiledAs: numberOf(args.refiledAs),
      seenAt: numberOf(args.seenAt),
    };
    const commit = await audit.resolveRestatement(this.ledger, filing, request, context);
    return audit.requireFiling(await context.viewAfterWriting(commit), filing.id);
  }

  @Allow(...READERS)
  @Mutation(() => types.UpgradeResolutionType, {
    description:
      'Resolves as immaterial all filings of your reports that only an upgrade of Varve has restated.',
  })
  async resolveUpgrade(
    @Args() { reason, dryRun, seenAt }: ResolveUpgradeArgs,
    @Context() context: RequestContext,
  ): Promise<audit.UpgradeResolution> {
    const request = { caller: context.principal, reason, dryRun, seenAt: numberOf(seenAt) };
    const result = await audit.resolveUpgrade(this.ledger, await context.view(), request, context);
    if (result.commit === null) return result;
    const after = await context.viewAfterWriting(result.commit);
    const resolved = await Promise.all(result.resolved.map(({ id }) => audit.requireFiling(after, id)));
    return { ...result, resolved };
  }

  @ResolveField(() => InstantScalar)
  periodFrom({ period }: Filed): Instant {
    return period.from;
  }

  @ResolveField(() => InstantScalar, { description: 'Its end, which is not included.' })
  periodTo({ period }: Filed): Instant {
    return period.to;
  }

  @ResolveField(() => InstantScalar, {
    description:
      'The earliest that it may have been produced. It is before producedAt where no time of day was given.',
  })
  producedFrom(filing: Filed, _args: unknown, context: RequestContext): Instant {
    return audit.producedFromOf(filing, context.calendarOf(filing.report.view));
  }

  @ResolveField(() => MomentType, {
    description: 'What it is pinned to. With its lookback, any query here reads as filed.',
  })
  async pinned({ producedAt, commit }: Filed, _args: unknown, context: RequestContext): Promise<MomentType> {
    return momentOf(await context.viewAt({ asOf: producedAt, commit }));
  }

  @ResolveField(() => PartyType, { nullable: true, description: 'The owner that filed it.' })
  async party({ party, id }: Filed, _args: unknown, context: RequestContext): Promise<Party | null> {
    return (await partiesIn(await context.viewAt({ commit: id }))).withSurrogate(party);
  }

  @ResolveField(() => CommitType, { nullable: true, description: 'Who voided it, and why.' })
  voidedBy({ voiding }: Filed, _args: unknown, context: RequestContext): Promise<Commit> | null {
    return voiding && context.commits.load(voiding.commit);
  }

  @ResolveField(() => AttestationType, {
    nullable: true,
    description: 'The attestation that it was filed under, compared with its upstream as filed.',
    ...costly(40),
  })
  async attestation(filing: Filed, _args: unknown, { views }: RequestContext): Promise<Standing | null> {
    return attestationOf(await audit.reportOf(filing, 'AS_FILED', views), views, filing.filedAt);
  }

  @ResolveField(() => LineageType, { description: 'What fed it, with its lookback.', ...costly(20) })
  async lineage(
    @Parent() filing: Filed,
    @Args('known', { type: () => types.FilingViewEnum, defaultValue: 'AS_FILED' }) known: 'AS_FILED' | 'NOW',
    @Context() context: RequestContext,
  ): Promise<Lineage> {
    return lineageOf(await audit.reportOf(filing, known, context.views), {
      direction: 'UPSTREAM',
      lookback: filing.lookback,
    });
  }

  @ResolveField(() => types.FilingStateEnum, costly(40))
  state(filing: Filed, _args: unknown, context: RequestContext): Promise<audit.FilingState> {
    return audit.stateOf(filing, context.sourcesOf(filing.report.view));
  }

  @ResolveField(() => String, {
    nullable: true,
    description:
      'Why a change that its owner has not answered may have gone unseen. It is null if none can have.',
    ...costly(40),
  })
  cannotTell(filing: Filed, _args: unknown, context: RequestContext): Promise<string | null> {
    return audit.cannotTellOf(filing, context.sourcesOf(filing.report.view));
  }

  @ResolveField(() => [DifferenceType], {
    description: 'Between its upstream as filed and as now known.',
    ...costly(40),
  })
  differences(filing: Filed, _args: unknown, context: RequestContext): Promise<Difference[]> {
    return audit.differencesSinceFiled(filing, context.sourcesOf(filing.report.view));
  }

  @ResolveField(() => [types.RestatementType], { description: 'Oldest first.', ...costly(200) })
  restatements(filing: Filed, _args: unknown, context: RequestContext): Promise<audit.Restatement[]> {
    return audit.restatementsOf(filing, context.sourcesOf(filing.report.view));
  }

  @ResolveField(() => [types.ResolutionType], { description: 'Oldest first.' })
  resolutions(filing: Filed): Promise<audit.Resolved[]> {
    return audit.resolutionsOf(filing);
  }
}

@Resolver(() => types.RestatementType)
export class RestatementResolver {
  @ResolveField(() => types.LateEventsType, {
    nullable: true,
    description: 'Who sent the events that restated it, and of which runs. Null where no event did.',
  })
  lateEvents(
    { commit, filing }: audit.Restatement,
    _args: unknown,
    context: RequestContext,
  ): Promise<audit.LateEvents | null> | null {
    return commit === null ? null : audit.lateEventsOf(filing, commit, context.views);
  }

  @ResolveField(() => CommitType, {
    nullable: true,
    description: 'Who changed it, and why. Null for a proposal.',
  })
  commit({ commit }: audit.Restatement, _args: unknown, context: RequestContext): Promise<Commit> | null {
    return commit === null ? null : context.commits.load(commit);
  }
}
