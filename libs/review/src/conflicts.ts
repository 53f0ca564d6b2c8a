import type { Head, Ledger, PastClaim, Snapshot } from '#ledger';
import { type Claim, count, greatest, groupBy, VarveError } from '#model';
import {
  type Change,
  describeChanges,
  type DescribedChange,
  formatProblem,
  type Modeling,
  type Prepared,
  type Problem,
} from '#modeling';
import { type Content, effectOf, haveSameEffect, type Proposal } from './proposal.js';

/** One way in which merging a proposal would no longer do what it shows. */
export interface Conflict {
  readonly message: string;
  /** The commit that brought it about, where one did. */
  readonly commit: number | null;
  /** Null where the proposal has become invalid as a whole. */
  readonly change: DescribedChange | null;
}

const SHOWN_IN_MESSAGE = 10;

/** Holds proposals against the ledger as it stands later. */
export class Conflicts {
  constructor(
    private readonly ledger: Ledger,
    private readonly modeling: Modeling,
  ) {}

  /** What the submissions would do to this snapshot, or the refusal that they would meet. */
  async prepareAgain(snapshot: Snapshot, { route, submissions }: Content): Promise<Prepared | VarveError> {
    let prepared: Prepared | undefined;
    try {
      for (const submission of submissions)
        prepared = await this.modeling.prepare(snapshot, submission, route, prepared);
    } catch (error) {
      if (error instanceof VarveError && (error.code === 'INVALID_MODEL' || error.code === 'CONFLICT'))
        return error;
      throw error;
    }
    if (!prepared) throw new Error('A proposal has at least one submission');
    return prepared;
  }

  /** The change to merge, if it still does exactly what was shown. */
  async stillAsShown(snapshot: Snapshot, content: Content): Promise<Prepared | null> {
    const now = await this.prepareAgain(snapshot, content);
    return !(now instanceof VarveError) && haveSameEffect(content.changes, now.changes) ? now : null;
  }

  /** It reads the pool, so it is not for use while writing. */
  async of(proposal: Proposal, content: Content, head: Head): Promise<Conflict[]> {
    const snapshot = this.ledger.snapshot(head);
    const now = await this.prepareAgain(snapshot, content);
    if (now instanceof VarveError) {
      const commit = await this.commitThatBroke(proposal, content, head);
      const problems = (now.details.problems as Problem[] | undefined)?.map(formatProblem) ?? [now.message];
      return problems.map((problem) => ({
        message: `${since(commit)}it is invalid: ${problem}`,
        commit,
        change: null,
      }));
    }
    const [shown, due] = [new Set(content.changes.map(effectOf)), new Set(now.changes.map(effectOf))];
    const changes = [
      ...content.changes.filter((change) => !due.has(effectOf(change))),
      ...now.changes.filter((change) => !shown.has(effectOf(change))),
    ];
    if (changes.length === 0) return [];
    const meanwhile = groupBy(await snapshot.claims.changedSince(proposal.model, proposal.base), placeOf);
    const lastToTouch = (claims: readonly PastClaim[] | undefined): number | null =>
      claims ? greatest(claims.map((claim) => claim.closedBy ?? claim.commit)) : null;
    const indirect = changes.every((change) => meanwhile.has(placeOf(change)))
      ? null
      : await this.commitThatBroke(proposal, content, head);
    const described = await describeChanges(snapshot, { changes, nodes: [...content.nodes, ...now.nodes] });
    return described.map((change) => {
      const commit = lastToTouch(meanwhile.get(placeOf(change))) ?? indirect;
      const what = `${change.summary}${change.subjectName === null ? '' : ` (${change.subjectName})`}`;
      const effect = `${shown.has(effectOf(change)) ? 'no longer' : 'now also'} ${VERBS[change.kind]}`;
      return { message: `${since(commit)}it would ${effect}: ${what}`, commit, change };
    });
  }

  /** The error for a proposal that is not `stillAsShown` at this head. */
  async refusal(proposal: Proposal, content: Content, head: Head, outcome: string): Promise<VarveError> {
    const { id, base, author } = proposal;
    if (head.number < base) {
      const message = `Proposal ${id} was made on commit ${base}, and would do something else at commit ${head.number}.`;
      return new VarveError('CONFLICT', message);
    }
    const conflicts = (await this.of(proposal, content, head)).map(({ message, commit }) => ({
      message,
      commit: commit?.toString() ?? null,
    }));
    const lines = [
      `Proposal ${id} has ${count(conflicts.length, 'conflict')}, so ${outcome}:`,
      ...conflicts.slice(0, SHOWN_IN_MESSAGE).map(({ message }) => `  ${message}`),
      ...(conflicts.length > SHOWN_IN_MESSAGE ? [`  and ${conflicts.length - SHOWN_IN_MESSAGE} more`] : []),
      ...(proposal.state === 'OPEN'
        ? [`Its author, ${author.name}, can refresh it or apply the model again.`]
        : []),
    ];
    return new VarveError('CONFLICT', lines.join('\n'), { conflicts });
  }

  /** Bisects the changes to models since its base, for one before which it stood and after which it did not. */
  private async commitThatBroke({ base }: Proposal, content: Content, head: Head): Promise<number | null> {
    const moments = this.ledger.moments();
    let suspects = await this.ledger.commits.modelChanges(base, head.number);
    while (suspects.length > 1) {
      const half = Math.floor(suspects.length / 2);
      const middle = await moments.resolve({ commit: suspects[half - 1] });
      const stood = await this.stillAsShown(this.ledger.snapshot(middle.head), content);
      suspects = stood ? suspects.slice(half) : suspects.slice(0, half);
    }
    return suspects[0] ?? null;
  }
}

const VERBS: Readonly<Record<Change['kind'], string>> = { ADDED: 'add', ENDED: 'end', WIPED: 'wipe' };

const placeOf = ({ subject, aspect, key }: Claim): string => `${subject} ${aspect} ${key}`;
const since = (commit: number | null): string => (commit === null ? 'Now ' : `Since commit ${commit} `);
