import type { At, ModelChangeFragment, ProposalQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';

export const PROPOSAL = graphql(`
  query Proposal($id: ID!) {
    store {
      commit
    }
    proposal(id: $id) {
      id
      reason
      model
      keptIn
      author
      submittedBy
      requiredApprovals {
        parties
        subject
        approvedBy
      }
      state
      base
      revision
      digest
      createdAt
      updatedAt
      decidedBy
      decision
      whyNotMe
      rederived
      commit {
        ...Record
      }
      changes {
        ...ModelChange
      }
      newNodes {
        ...NewNode
      }
      warnings {
        message
      }
      conflicts {
        message
      }
    }
  }
`);

export type Proposal = NonNullable<ProposalQuery['proposal']>;

export function canMerge({ state, conflicts }: Proposal): boolean {
  return state === 'OPEN' && conflicts.length === 0;
}

/** The record without and with a proposal. One that cannot be merged still applies to the commit that it was made on. */
export function sidesOf(proposal: Proposal, head: string): { before: At; after: At } {
  const { id, commit, base } = proposal;
  if (commit)
    return { before: { commit: String(Number(commit.number) - 1) }, after: { commit: commit.number } };
  const before = { commit: canMerge(proposal) ? head : base };
  return { before, after: { ...before, proposal: id } };
}

/** Now, and each instant at which a change starts, with how many of the changes show then. */
export function instantsOf(
  changes: readonly ModelChangeFragment[],
  now: string,
): { asOf: string; shown: number }[] {
  const starts = new Set(changes.flatMap(({ validFrom }) => validFrom ?? []));
  return [now, ...[...starts].sort()].map((asOf) => {
    const time = Date.parse(asOf);
    const holding = changes.filter(
      ({ validFrom, validTo }) =>
        (validFrom == null || Date.parse(validFrom) <= time) &&
        (validTo == null || time < Date.parse(validTo)),
    );
    return { asOf, shown: holding.length };
  });
}
