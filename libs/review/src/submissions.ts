import type { Caller } from '#access';
import { type Draft, type Ledger, saveParties, type Snapshot } from '#ledger';
import { count, HOMES, VarveError } from '#model';
import {
  describeChanges,
  type DescribedChange,
  findNewNodes,
  type Modeling,
  type ModelSource,
  type NewNode,
  type Prepared,
  type Problem,
  type Route,
  SUBMITTED,
} from '#modeling';
import { maskTexts } from '#openlineage';
import type { Conflicts } from './conflicts.js';
import { checkNamespaces } from './namespaces.js';
import {
  type Content,
  contentFrom,
  effectOf,
  haveSameEffect,
  type Proposal,
  reasonFor,
  type Submission,
} from './proposal.js';
import { ProposalRepository } from './proposal-repository.js';
import { requireAdministrator, requireOpen } from './rules.js';
import { isReviewRequired } from './setting.js';

export interface ApplyOptions {
  readonly route: Route;
  readonly dryRun?: boolean;
  /** Allows wiping recorded claims from their very start. */
  readonly correct?: boolean;
  /** In place of the model's own. */
  readonly reason?: string | null;
  /** For an administrator: commits at once, and says so in the commit. */
  readonly bypassReview?: boolean;
  /** Sees the change on the very commit that it would follow, and may throw to refuse it. */
  readonly guard?: (snapshot: Snapshot, change: Pick<Checked, 'prepared' | 'changes'>) => Promise<void>;
}

export interface ModelResult {
  readonly model: string;
  readonly dryRun: boolean;
  /** Null for a dry run, under review, and where nothing changed. */
  readonly commit: number | null;
  /** The proposal that this made, updated or, by leaving nothing to change, withdrew. */
  readonly proposal: Proposal | null;
  /** Under review, those of the whole proposal. */
  readonly changes: readonly DescribedChange[];
  /** How many claims from events a change of rules wrote or closed. */
  readonly rederived: number;
  readonly newNodes: readonly NewNode[];
  readonly warnings: readonly Problem[];
}

/** A change that the caller may make or propose, not yet written. */
interface Checked {
  readonly prepared: Prepared;
  readonly changes: DescribedChange[];
  readonly content: Content;
  /** The author's open proposal for the model, which this replaces. */
  readonly open: { readonly proposal: Proposal; readonly content: Content } | null;
}

type Outcome = Partial<Pick<ModelResult, 'commit' | 'proposal' | 'rederived'>>;

/** Each edit is worked out over those before it again. */
const MAX_EDITS = 100;

/** The authors' side of review. */
export class Submissions {
  constructor(
    private readonly ledger: Ledger,
    private readonly modeling: Modeling,
    private readonly conflicts: Conflicts,
  ) {}

  async apply(caller: Caller, source: ModelSource, options: ApplyOptions): Promise<ModelResult> {
    const { ledger } = this;
    const { dryRun = false, bypassReview = false } = options;
    if (bypassReview) requireAdministrator(caller, 'bypass review');
    const needsReview = async (snapshot: Snapshot): Promise<boolean> =>
      caller.credentialed && (await isReviewRequired(snapshot));

    if (dryRun) {
      const snapshot = ledger.snapshot((await ledger.moments().resolve({})).head);
      const proposes = !bypassReview && (await needsReview(snapshot));
      return resultOf(snapshot, await this.check(snapshot, caller, source, options, proposes), dryRun, {});
    }
    const { before, checked, outcome } = await ledger.write(async (draft) => {
      const needed = await needsReview(draft);
      const proposes = needed && !bypassReview;
      const checked = await this.check(draft, caller, source, options, proposes);
      const outcome: Outcome = proposes
        ? { proposal: await this.propose(draft, caller, checked) }
        : await this.modeling.commit(draft, checked.prepared, {
            actor: caller,
            author: caller.person,
            reason: reasonFor(checked.prepared, checked.content.submissions),
            details: needed ? { bypassedReview: true } : {},
          });
      return { before: draft.previous, checked, outcome };
    });
    return resultOf(ledger.snapshot(before), checked, dryRun, outcome);
  }

  /** Works the author's proposal out again on the latest commit. If that differs, it needs a new approval. */
  async refresh(caller: Caller, id: number, correct: boolean): Promise<ModelResult> {
    const { before, checked, proposal } = await this.ledger.write(async (draft) => {
      const proposals = new ProposalRepository(draft.session);
      const stale = await proposals.require(id);
      requireOpen(stale);
      if (stale.author.id !== caller.person.id)
        throw new VarveError(
          'FORBIDDEN',
          `Only its author, ${stale.author.name}, can refresh proposal ${id}.`,
        );
      const open = { proposal: stale, content: await proposals.contentOf(stale) };
      const prepared = await this.prepareAgain(draft, open);
      const content = contentFrom(open.content.route, open.content.submissions, prepared);
      const checked = await this.vet(draft, caller, { prepared, content, open }, correct, open.content);
      return { before: draft.previous, checked, proposal: await this.propose(draft, caller, checked) };
    });
    return resultOf(this.ledger.snapshot(before), checked, false, { proposal });
  }

  /** A file replaces what its author has proposed for the model. An edit, or a file that only adds, builds on it. */
  private async check(
    snapshot: Snapshot,
    caller: Caller,
    source: ModelSource,
    { route, correct = false, reason, guard }: ApplyOptions,
    proposes: boolean,
  ): Promise<Checked> {
    const open = proposes ? await openProposalFor(snapshot, caller, source, route) : null;
    const extended = route === 'APP' || source.adds ? open : null;
    const earlier = extended ? await this.prepareAgain(snapshot, extended) : undefined;
    const prepared = await this.modeling.prepare(snapshot, source, route, earlier);

    const addsNothing = earlier && haveSameEffect(earlier.changes, prepared.changes);
    const own: Submission[] = addsNothing
      ? []
      : [
          {
            data: maskTexts(source.data),
            citing: source.citing,
            adds: source.adds,
            reason: reason ?? prepared.reason,
          },
        ];
    const submissions = [...(extended?.content.submissions ?? []), ...own];
    if (extended && submissions.length > MAX_EDITS) {
      const limit = `Proposal ${extended.proposal.id} is at the limit of ${count(MAX_EDITS, 'edit')}.`;
      throw new VarveError('TOO_LARGE', `${limit} Have it reviewed, then go on.`);
    }
    const content = contentFrom(route, submissions, addsNothing ? earlier : prepared);
    const checked = await this.vet(snapshot, caller, { prepared, content, open }, correct, extended?.content);
    await guard?.(snapshot, checked);
    return checked;
  }

  /** The wipes that are in `allowed` were asked for as a correction before. */
  private async vet(
    snapshot: Snapshot,
    caller: Caller,
    unchecked: Omit<Checked, 'changes'>,
    correct: boolean,
    allowed?: Content,
  ): Promise<Checked> {
    await checkNamespaces(snapshot, unchecked.prepared, caller);
    const changes = await describeChanges(snapshot, unchecked.prepared);
    const known = new Set(allowed?.changes.map(effectOf));
    if (!correct) this.modeling.refuseWipes(changes.filter((change) => !known.has(effectOf(change))));
    return { ...unchecked, changes };
  }

  private async prepareAgain(
    snapshot: Snapshot,
    { proposal, content }: NonNullable<Checked['open']>,
  ): Promise<Prepared> {
    const prepared = await this.conflicts.prepareAgain(snapshot, content);
    if (!(prepared instanceof VarveError)) return prepared;
    const advice = {
      APP: 'Withdraw it and edit again',
      FILES: 'Mend the file and apply it again',
      SCAN: 'Scan again',
    }[content.route];
    throw new VarveError(
      'CONFLICT',
      `Your proposal ${proposal.id} is no longer valid. ${advice}.\n${prepared.message}`,
    );
  }

  private async propose(
    draft: Draft,
    caller: Caller,
    { prepared, content, open }: Checked,
  ): Promise<Proposal | null> {
    const proposals = new ProposalRepository(draft.session);
    if (content.changes.length === 0)
      return (
        open && proposals.close(draft, open.proposal, 'WITHDRAWN', caller, 'Nothing was left to change.')
      );

    const reason = reasonFor(prepared, content.submissions);
    const showsTheSame =
      open?.proposal.reason === reason && haveSameEffect(open.content.changes, content.changes);
    const isRepeat =
      showsTheSame &&
      open.proposal.submitter.id === caller.id &&
      JSON.stringify(open.content.submissions) === JSON.stringify(content.submissions);
    if (isRepeat) return open.proposal;
    // A new party gets its id now, so that the claims come out the same whenever they are worked out again.
    await saveParties(draft.session.sql, prepared.parties);
    const version = { model: prepared.model, reason, content, showsTheSame };
    return proposals.save(draft, caller, open?.proposal ?? null, version);
  }
}

async function openProposalFor(
  { session }: Snapshot,
  { person }: Caller,
  { data }: ModelSource,
  route: Route,
): Promise<Checked['open']> {
  const proposals = new ProposalRepository(session);
  const model = typeof data === 'object' && data !== null && 'model' in data ? data.model : null;
  const proposal = typeof model === 'string' ? await proposals.openOf(person, model) : null;
  if (!proposal) return null;
  const content = await proposals.contentOf(proposal);
  if (content.route === route) return { proposal, content };
  const message = `Your proposal ${proposal.id} keeps ${proposal.model} ${HOMES[content.route]}, so ${SUBMITTED[route]} cannot update it.`;
  throw new VarveError('CONFLICT', `${message} Withdraw it first, or use another model name.`);
}

async function resultOf(
  before: Snapshot,
  { prepared, changes }: Checked,
  dryRun: boolean,
  outcome: Outcome,
): Promise<ModelResult> {
  const { newNodes, warnings } = await findNewNodes(before, prepared.nodes);
  return {
    ...{ model: prepared.model, dryRun, commit: null, proposal: null, rederived: 0, changes, newNodes },
    ...outcome,
    warnings: [...warnings, ...prepared.warnings],
  };
}
