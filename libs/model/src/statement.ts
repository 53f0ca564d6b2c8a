import type { Instant } from '#time';
import type { Aspect } from './aspects.js';
import type { Fact } from './claim.js';
import { byText } from './collections.js';
import type { FieldLink, Link } from './flow.js';
import type { NamedNode, NodeId } from './node.js';

/** In the order that settles a tie in time. The last two are the events that have no run. */
export const EVENT_TYPES = [
  'START',
  'OTHER',
  'RUNNING',
  'COMPLETE',
  'FAIL',
  'ABORT',
  'JOB',
  'DATASET',
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

/** Withdraws every value of an aspect that the event's source has stated. */
export interface Withdrawal {
  readonly subject: NodeId;
  readonly aspect: Aspect;
  readonly value: null;
}

export interface Edges {
  readonly links: readonly Link[];
  readonly fields: readonly FieldLink[];
}

/**
 * What an event says, less all that changes from run to run, under the names that it came with. Repeated runs
 * make the same statements, so each is stored once, and it outlives the erasure of the event's body.
 */
export interface Statement {
  /** The event's job, or a DatasetEvent's dataset. */
  readonly subject: NodeId;
  readonly nodes: readonly NamedNode[];
  readonly inputs: readonly NodeId[];
  readonly outputs: readonly NodeId[];
  /** Outputs that the event drops, and those that it says it creates or changes. */
  readonly dropped: readonly NodeId[];
  readonly rebuilt: readonly NodeId[];
  /** Outputs with a symlink that the event says it creates, which ends the aliases of what was there before. */
  readonly created?: readonly NodeId[];
  /** Outputs that it only empties or alters, which brings them no new data. */
  readonly unfilled?: readonly NodeId[];
  readonly renames: readonly Link[];
  readonly columns: readonly FieldLink[];
  /** Field edges worked out from the event's SQL, for outputs that it gives none for. */
  readonly inferred?: readonly FieldLink[];
  /** Each output that fully understood SQL writes, with all the datasets that it is written from. */
  readonly feeds?: readonly Link[];
  /** Those of the outputs that only the SQL says are written. */
  readonly unlisted?: readonly NodeId[];
  /** The event has SQL that may have moved any data, as when it does not parse or calls a procedure. */
  readonly unreadSql?: true;
  /** Its SQL accounts for every output, and only updates or deletes their rows. */
  readonly amends?: true;
  /** From the `lineage` facet, which takes the place of the edges that would be assumed. */
  readonly exact?: Edges;
  /** The provisional edges of a scan's JobEvent. */
  readonly guessed?: Edges;
  readonly facts: readonly (Fact | Withdrawal)[];
  /** The keys of the job and dataset facets that the event carries, by node. Their values are in its body. */
  readonly facets?: Readonly<Record<NodeId, readonly string[]>>;
  /** The patterns of the namespaces that its sender was limited to. Of any other node it says only that it read. */
  readonly limitedTo?: readonly string[];
  /** Naming rules have been applied, so this is no event's own statement. */
  readonly respelled?: true;
  /** A STREAMING or SERVICE job. */
  readonly continuous?: true;
  /** The producer could not work out all of the lineage. */
  readonly incomplete?: true;
}

/** An event as consolidation sees it. */
export interface Occurrence {
  readonly at: Instant;
  readonly type: EventType;
  readonly statement: Statement;
}

export interface RunOccurrence extends Occurrence {
  readonly runId: string;
  readonly parentRunId: string | null;
}

/** One value a slot, the last that the event gives, in an order that does not depend on the event's. */
export function settle(said: readonly (Fact | Withdrawal)[]): (Fact | Withdrawal)[] {
  const slots = new Map(
    said.map((one) => [`${one.subject} ${one.aspect}${one.value ? ` ${one.key}` : ''}`, one]),
  );
  return [...slots].sort(([a], [b]) => byText(a, b)).map(([, one]) => one);
}
