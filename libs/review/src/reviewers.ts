import { LRUCache } from 'lru-cache';
import { type Caller, Roster } from '#access';
import type { Ledger, Moment, Snapshot } from '#ledger';
import type { Conflicts } from './conflicts.js';
import { guardiansOfAccepted } from './acceptances.js';
import { type Guardians, guardiansOfMoved } from './ownership-changes.js';
import { mayMoveOwners } from './ownership-reach.js';
import type { Proposal } from './proposal.js';
import { ProposalRepository } from './proposal-repository.js';
import { type Requirement, requirementsOf } from './requirements.js';
import { barToDeciding } from './rules.js';

export interface Standing {
  readonly requirements: readonly Requirement[];
  /** Why the caller may not approve or reject it, or null. */
  readonly bar: string | null;
}

/** Works out whose approval a proposal needs. */
export class Reviewers {
  /** One page asks several questions of a proposal at one commit. */
  private readonly known = new LRUCache<string, Guardians[]>({ max: 64, ttl: 10_000 });

  constructor(
    private readonly ledger: Ledger,
    private readonly conflicts: Conflicts,
  ) {}

  /** It reads the pool, so it is not for use while writing. Null where the proposal conflicts at that moment. */
  async guardiansOf(proposal: Proposal, moment: Moment): Promise<Guardians[] | null> {
    if (proposal.erased) return [];
    const key = `${proposal.id} ${proposal.revision} ${moment.head.number}`;
    const known = this.known.get(key);
    if (known) return known;
    const snapshot = this.ledger.snapshot(moment.head);
    const content = await new ProposalRepository(snapshot.session).contentOf(proposal);
    let guardians: Guardians[] = [];
    if (content.changes.some((change) => mayMoveOwners(change) || change.aspect === 'acceptance')) {
      const prepared = await this.conflicts.stillAsShown(snapshot, content);
      if (!prepared) return null;
      guardians = [
        ...(await guardiansOfMoved(this.ledger, moment, prepared)),
        ...(await guardiansOfAccepted(this.ledger, moment, prepared)),
      ];
    }
    this.known.set(key, guardians);
    return guardians;
  }

  async standingAt(moment: Moment, proposal: Proposal, caller: Caller, roster?: Roster): Promise<Standing> {
    const snapshot = this.ledger.snapshot(moment.head);
    const guardians = (await this.guardiansOf(proposal, moment)) ?? [];
    return standingOf(
      snapshot,
      roster ?? (await Roster.read(snapshot, moment.asOf)),
      proposal,
      caller,
      guardians,
    );
  }
}

export async function standingOf(
  snapshot: Snapshot,
  roster: Roster,
  proposal: Proposal,
  caller: Caller,
  guardians: readonly Guardians[],
): Promise<Standing> {
  const requirements = await requirementsOf(snapshot, roster, proposal, guardians);
  return { requirements, bar: barToDeciding(caller, proposal, requirements, roster) };
}
