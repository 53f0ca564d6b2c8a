import { LRUCache } from 'lru-cache';
import { type Caller, hasRole, Roster } from '#access';
import { overlayFollowingRules } from '#ingest';
import type { Draft, Head, Ledger, Moment, Overlay, Snapshot } from '#ledger';
import { VarveError } from '#model';
import { describeChanges, findNewNodes, Modeling, type ModelSource, type Route } from '#modeling';
import type { Calendar } from '#time';
import { type Conflict, Conflicts } from './conflicts.js';
import type { Guardians } from './ownership-changes.js';
import type { Proposal } from './proposal.js';
import { type Filter, ProposalRepository } from './proposal-repository.js';
import { isMetBy, outstanding } from './requirements.js';
import { Reviewers, type Standing, standingOf } from './reviewers.js';
import { requireAdministrator, requireDigest, requireOpen } from './rules.js';
import { checkAuthorsStillMay } from './standing.js';
import { type ApplyOptions, type ModelResult, Submissions } from './submissions.js';

export interface Approval {
  /** That of the content which the approver read, or its first characters. */
  readonly digest: string;
  readonly reason?: string | null;
  /** For an administrator: merges it as unreviewed, whoever wrote or maintains it. */
  readonly bypassReview?: boolean;
}

/** How an approval went. With `conflictsAt`, nothing was merged. */
interface Approved {
  readonly proposal: Proposal;
  readonly conflictsAt?: Head;
}

/** What a proposal does, as worked out on its base. */
export type Preview = Pick<ModelResult, 'changes' | 'newNodes' | 'warnings'>;

/** The one way in for a modeled change: at once where that is allowed, and otherwise past a second person. */
export class Review {
  private readonly modeling: Modeling;
  private readonly conflicts: Conflicts;
  private readonly submissions: Submissions;
  private readonly reviewers: Reviewers;
  /** A page of the web app or a long list asks many questions of one proposal at one commit. */
  private readonly overlays = new LRUCache<string, Overlay>({ max: 8, ttl: 60_000, ttlAutopurge: true });

  constructor(
    private readonly ledger: Ledger,
    calendar: Calendar,
  ) {
    this.modeling = new Modeling(ledger, calendar);
    this.conflicts = new Conflicts(ledger, this.modeling);
    this.submissions = new Submissions(ledger, this.modeling, this.conflicts);
    this.reviewers = new Reviewers(ledger, this.conflicts);
  }

  /** Commits a model file or an edit or, under review, makes or updates the author's proposal for that model. */
  apply(caller: Caller, source: ModelSource, options: ApplyOptions): Promise<ModelResult> {
    return this.submissions.apply(caller, source, options);
  }

  refresh(caller: Caller, id: number, correct: boolean): Promise<ModelResult> {
    return this.submissions.refresh(caller, id, correct);
  }

  /** Approves exactly the content of that digest. The last approval that it needs merges it in the same transaction. */
  async approve(caller: Caller, id: number, approval: Approval): Promise<Proposal> {
    if (approval.bypassReview) requireAdministrator(caller, 'bypass review');
    const { proposal, conflictsAt } = await this.deciding(
      id,
      !approval.bypassReview,
      (draft, open, guardians) => this.recordApproval(draft, caller, open, approval, guardians),
    );
    if (!conflictsAt) return proposal;
    const content = await new ProposalRepository(this.ledger.snapshot(conflictsAt).session).contentOf(
      proposal,
    );
    throw await this.conflicts.refusal(proposal, content, conflictsAt, 'nothing was merged');
  }

  reject(caller: Caller, id: number, reason: string): Promise<Proposal> {
    const needsStanding = !hasRole(caller, 'ADMINISTRATOR');
    return this.deciding(id, needsStanding, async (draft, proposal, guardians) => {
      if (needsStanding) {
        const roster = await Roster.read(draft, draft.at);
        // A team that has approved may still change its mind.
        const unapproved = { ...proposal, approvers: [] };
        const { bar } = await standingOf(draft, roster, unapproved, caller, guardians ?? []);
        if (bar !== null) throw new VarveError('FORBIDDEN', bar);
      }
      return new ProposalRepository(draft.session).close(draft, proposal, 'REJECTED', caller, reason);
    });
  }

  withdraw(caller: Caller, id: number, reason: string | null): Promise<Proposal> {
    return this.ledger.write(async (draft) => {
      const proposals = new ProposalRepository(draft.session);
      const proposal = await proposals.require(id);
      requireOpen(proposal);
      if (proposal.author.id !== caller.person.id)
        throw new VarveError(
          'FORBIDDEN',
          `Only its author, ${proposal.author.name}, can withdraw proposal ${id}.`,
        );
      return proposals.close(draft, proposal, 'WITHDRAWN', caller, reason);
    });
  }

  async find(id: number): Promise<Proposal | null> {
    return new ProposalRepository((await this.latest()).session).find(id);
  }

  /** Newest first. With a caller in `waitingFor`, only the open ones that they may approve. */
  async list(
    filter: Filter & { waitingFor?: Caller | null },
    size: number,
  ): Promise<{ proposals: Proposal[]; more: boolean }> {
    const { waitingFor, state } = filter;
    if (waitingFor && (state ?? 'OPEN') !== 'OPEN') return { proposals: [], more: false };
    const now = await this.ledger.moments().resolve({});
    const snapshot = this.ledger.snapshot(now.head);
    const repository = new ProposalRepository(snapshot.session);
    const roster = waitingFor ? await Roster.read(snapshot, now.asOf) : undefined;
    const isWanted = async (proposal: Proposal): Promise<boolean> =>
      !waitingFor || (await this.reviewers.standingAt(now, proposal, waitingFor, roster)).bar === null;
    const found: Proposal[] = [];
    let { before } = filter;
    do {
      const page = await repository.page({ ...filter, state: waitingFor ? 'OPEN' : state, before }, size + 1);
      for (const proposal of page) if (await isWanted(proposal)) found.push(proposal);
      before = page[size]?.id;
    } while (before !== undefined && found.length <= size);
    return { proposals: found.slice(0, size), more: found.length > size };
  }

  async preview(proposal: Proposal): Promise<Preview> {
    if (proposal.erased) return { changes: [], newNodes: [], warnings: [] };
    const base = this.ledger.snapshot(await this.head(proposal.base));
    const content = await new ProposalRepository(base.session).contentOf(proposal);
    const { newNodes, warnings } = await findNewNodes(base, content.nodes);
    return {
      changes: await describeChanges(base, content),
      newNodes,
      warnings: [...warnings, ...content.warnings],
    };
  }

  /** What it was submitted by, which alone can update it. */
  async routeOf(proposal: Proposal): Promise<Route | null> {
    if (proposal.erased) return null;
    const { session } = this.ledger.snapshot(await this.head());
    return (await new ProposalRepository(session).contentOf(proposal)).route;
  }

  /** Where it conflicts with the latest commit. One that is no longer open has no conflicts. */
  async conflictsOf(proposal: Proposal): Promise<Conflict[]> {
    if (proposal.state !== 'OPEN') return [];
    const head = await this.head();
    const content = await new ProposalRepository(this.ledger.snapshot(head).session).contentOf(proposal);
    return this.conflicts.of(proposal, content, head);
  }

  /** The moment as it would be with the proposal merged on top of its commit. */
  async asIfMerged(moment: Moment, id: number): Promise<Moment> {
    const { head } = moment;
    const proposals = new ProposalRepository(this.ledger.snapshot(head).session);
    const proposal = await proposals.require(id);
    const { revision, commit } = proposal;
    if (commit !== null && commit <= head.number)
      throw new VarveError(
        'CONFLICT',
        `Proposal ${id} was merged as commit ${commit}. Ask without it, or at an earlier commit.`,
      );
    const overlay = await this.overlayOf(proposal, head);
    if (!overlay) {
      const content = await proposals.contentOf(proposal);
      throw await this.conflicts.refusal(proposal, content, head, 'it cannot be read as if merged');
    }
    return { ...moment, overlay, proposal: { id, revision } };
  }

  /** How many claims from events its rules would write or close now. Null unless it could be merged. */
  async rederivedBy(proposal: Proposal): Promise<number | null> {
    const overlay = proposal.state === 'OPEN' ? await this.overlayOf(proposal, await this.head()) : null;
    const claims = overlay?.layers.flatMap(({ change }) => [...change.open, ...change.close]);
    return claims?.filter(({ origin }) => origin === 'OBSERVED' || origin === 'DECLARED').length ?? null;
  }

  /** The approvals that it needs now or, once it is merged, needed just before; and why the caller may not give one. */
  async reviewersOf(proposal: Proposal, caller: Caller): Promise<Standing> {
    const { id, commit, state, approvers, decider } = proposal;
    const moment = await this.ledger.moments().resolve({ commit: commit === null ? null : commit - 1 });
    const [merge] = commit === null ? [] : await this.ledger.commits.byNumbers([commit]);
    const all = merge?.approver && decider ? [...approvers, decider] : approvers;
    const standing = await this.reviewers.standingAt(moment, { ...proposal, approvers: all }, caller);
    return state === 'OPEN' ? standing : { ...standing, bar: `Proposal ${id} is not open.` };
  }

  /**
   * Decides on an open proposal as the only writer. Its guardians can take long to find, and intake must not wait for
   * that. So they are found first, and again if a model or the proposal has changed meanwhile.
   */
  private async deciding<T>(
    id: number,
    needsGuardians: boolean,
    work: (draft: Draft, proposal: Proposal, guardians: readonly Guardians[] | null) => Promise<T>,
  ): Promise<T> {
    for (;;) {
      const now = await this.ledger.moments().resolve({});
      const read = await new ProposalRepository(this.ledger.snapshot(now.head).session).require(id);
      requireOpen(read);
      const guardians = needsGuardians ? await this.reviewers.guardiansOf(read, now) : [];
      const outcome = await this.ledger.write(async (draft) => {
        const proposal = await new ProposalRepository(draft.session).require(id);
        requireOpen(proposal);
        const isStale =
          proposal.revision !== read.revision || (await draft.hasModelChangedSince(now.head.number));
        return isStale && needsGuardians ? null : { result: await work(draft, proposal, guardians) };
      });
      if (outcome) return outcome.result;
    }
  }

  /** `guardians` is null for a proposal that is known to conflict. */
  private async recordApproval(
    draft: Draft,
    caller: Caller,
    proposal: Proposal,
    { digest, reason = null, bypassReview }: Approval,
    guardians: readonly Guardians[] | null,
  ): Promise<Approved> {
    const proposals = new ProposalRepository(draft.session);
    const roster = await Roster.read(draft, draft.at);
    const standing = bypassReview ? null : await standingOf(draft, roster, proposal, caller, guardians ?? []);
    if (standing?.bar) throw new VarveError('FORBIDDEN', standing.bar + bypassHint(caller));
    requireDigest(proposal, digest);
    const prepared =
      guardians && (await this.conflicts.stillAsShown(draft, await proposals.contentOf(proposal)));
    if (!prepared) return { proposal, conflictsAt: draft.previous };
    if (standing) {
      await checkAuthorsStillMay(draft, roster, proposal, prepared);
      if (!outstanding(standing.requirements).every((requirement) => isMetBy(caller, requirement)))
        return { proposal: await proposals.addApproval(draft, proposal, caller) };
    }
    const details = { proposal: proposal.id, proposalDigest: proposal.digest };
    const earlierApprovers = proposal.approvers.filter(({ id }) => id !== caller.id);
    await this.modeling.commit(draft, prepared, {
      author: proposal.author,
      reason: proposal.reason,
      ...(bypassReview
        ? { actor: caller, details: { ...details, bypassedReview: true } }
        : { actor: proposal.submitter, approver: caller, earlierApprovers, details }),
    });
    return { proposal: await proposals.close(draft, proposal, 'MERGED', caller, reason) };
  }

  /** Null where it would no longer do what it shows. */
  private async overlayOf(proposal: Proposal, head: Head): Promise<Overlay | null> {
    const key = `${proposal.id} ${proposal.revision} ${head.number}`;
    const cached = !proposal.erased && this.overlays.get(key);
    if (cached) return cached;
    const snapshot = this.ledger.snapshot(head);
    const content = await new ProposalRepository(snapshot.session).contentOf(proposal);
    const prepared = await this.conflicts.stillAsShown(snapshot, content);
    const overlay = prepared && (await overlayFollowingRules(snapshot, prepared)).overlay;
    if (overlay) this.overlays.set(key, overlay);
    return overlay;
  }

  private async head(commit?: number): Promise<Head> {
    return (await this.ledger.moments().resolve({ commit })).head;
  }

  private async latest(): Promise<Snapshot> {
    return this.ledger.snapshot(await this.head());
  }
}

function bypassHint(caller: Caller): string {
  return hasRole(caller, 'ADMINISTRATOR')
    ? ' As an administrator you can merge it unreviewed with --bypass-review (in GraphQL, bypassReview: true).'
    : '';
}
