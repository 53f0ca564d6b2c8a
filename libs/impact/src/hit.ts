import { isJob, type NodeId } from '#model';
import { isIndirect, type Link } from './links.js';

export type Severity = 'BREAKS' | 'CHANGES' | 'AFFECTED';

/** What a change does to the things that it reaches from here on. */
export interface Cause {
  readonly severity: Severity;
  readonly explain: (hit: Hit) => string;
}

/** One way in which a change comes to a dataset, a field or a job. */
export interface Hit {
  readonly node: NodeId;
  readonly field: string | null;
  /** With no field: some of the dataset's fields are hit, and nothing says which. Otherwise all are. */
  readonly vague: boolean;
  readonly uncertain: boolean;
  readonly indirect: boolean;
  readonly ended: boolean;
  readonly cause: Cause;
  /** In place of the cause's own words. */
  readonly reason?: string;
  /** It is the thing asked about. */
  readonly subject?: boolean;
  readonly previous: Hit | null;
  readonly link: Link | null;
  readonly depth: number;
}

export function startAt(node: NodeId, field: string | null, cause: Cause, reason?: string): Hit {
  const marks = { vague: false, uncertain: false, indirect: false, ended: false };
  return { node, field, ...marks, cause, reason, previous: null, link: null, depth: 0 };
}

export function follow(previous: Hit, link: Link): Hit {
  const node = link.edge.to;
  // Between named fields and a dataset's unknown ones, a path can only guess.
  const changesGrain = link.coarse ? previous.field !== null : previous.vague;
  return {
    node,
    field: isJob(node) ? null : link.toField,
    vague: link.coarse && !isJob(node),
    uncertain: previous.uncertain || link.guessed || changesGrain,
    indirect: previous.indirect || isIndirect(link),
    ended: previous.ended || link.ended,
    cause: previous.cause,
    previous,
    link,
    depth: previous.depth + 1,
  };
}

/** The hit on the job that carries another. */
export function onJob(hit: Hit, job: NodeId): Hit {
  return { ...hit, node: job, field: null, vague: false };
}

/** A bit for each thing that makes a hit tell less, the highest for what takes away most. */
export function gradeOf({ cause, ended, uncertain, indirect }: Hit): number {
  return (
    Number(cause.severity === 'CHANGES') * 8 + Number(ended) * 4 + Number(uncertain) * 2 + Number(indirect)
  );
}

/** The most telling, and of those the first of the nearest. */
export function bestOf<H extends Hit>(hits: readonly H[]): H | undefined {
  let [best] = hits;
  for (const hit of hits)
    if (best && (gradeOf(hit) - gradeOf(best) || hit.depth - best.depth) < 0) best = hit;
  return best;
}
