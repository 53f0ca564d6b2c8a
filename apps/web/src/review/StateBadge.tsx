import type { ReactNode } from 'react';
import type { ProposalState } from '../generated/graphql.js';
import { Badge, type Tone, words } from '../ui/marks.js';

const TONES: Record<ProposalState, Tone> = {
  OPEN: 'info',
  MERGED: 'good',
  REJECTED: 'bad',
  WITHDRAWN: 'plain',
};

export function StateBadge({ state }: { readonly state: ProposalState }): ReactNode {
  return <Badge tone={TONES[state]}>{words(state)}</Badge>;
}
