import {
  type AspectValues,
  type Flow,
  hasEdges,
  type NodeId,
  type Origin,
  sortedUnique,
  withAspect,
} from '#model';
import { covers, type Instant, type Period } from '#time';
import type { Session } from './contents.js';
import { type LinkRole, outlineValueOf, type Side } from './indexes.js';
import type { Overlay } from './overlay.js';

/** A claim as the edge index gives it. */
export interface Linked<Value> extends Period {
  readonly id: number;
  readonly commit: number;
  readonly origin: Origin;
  readonly subject: NodeId;
  readonly value: Value;
}

export interface Neighbourhood {
  readonly flows: Linked<Flow>[];
  readonly aliases: Linked<AspectValues['alias']>[];
  /** A rename is listed under both of its names. */
  readonly changes: Linked<AspectValues['lifecycle']>[];
}

interface LinkRow extends Omit<Linked<number>, 'value'> {
  readonly node: NodeId;
  readonly role: LinkRole;
  readonly content: number;
}

const LISTS = { FROM: 'flows', TO: 'flows', ALIAS: 'aliases', LIFECYCLE: 'changes' } as const;
const HOLDS = 'recorded_from <= $2 AND recorded_to > $2 AND valid_from <= $3 AND valid_to > $3';

/** Reads the edge index as it was at one commit, with any overlay. */
export class LinkReader {
  constructor(
    private readonly session: Session,
    private readonly commit: number,
    private readonly overlay: Overlay | null,
  ) {}

  /** For each of these jobs, those that run under it. */
  async childrenOf(jobs: readonly NodeId[], asOf: Instant): Promise<{ parent: NodeId; child: NodeId }[]> {
    const rows = await this.session.sql.rows<Pick<LinkRow, 'id' | 'node' | 'subject'>>(
      `SELECT claim AS id, node, subject FROM links WHERE node = ANY($1::uuid[]) AND role = 'PARENT' AND ${HOLDS}`,
      [jobs, this.commit, asOf],
    );
    const proposed = (this.overlay?.linksAt(jobs) ?? [])
      .filter(({ role, claim }) => role === 'PARENT' && covers(claim, asOf))
      .map(({ node, claim }) => ({ node, subject: claim.subject }));
    return [...this.standing(rows), ...proposed].map(({ node, subject }) => ({
      parent: node,
      child: subject,
    }));
  }

  /** Every job or dataset that has a flow at an instant. */
  async flowOwners(asOf: Instant): Promise<NodeId[]> {
    const rows = await this.session.sql.rows<Pick<LinkRow, 'id' | 'subject'>>(
      `SELECT DISTINCT claim AS id, subject FROM links WHERE role = $1 AND ${HOLDS}`,
      ['TO', this.commit, asOf],
    );
    const proposed = withAspect(this.overlay?.claims ?? [], 'flow').filter(
      (claim) => covers(claim, asOf) && hasEdges(claim.value),
    );
    return sortedUnique([...this.standing(rows), ...proposed].map(({ subject }) => subject));
  }

  /** Each node's flows on one side, its aliases and its lifecycle claims, over all valid time. */
  async around(
    nodes: readonly NodeId[],
    side: Side | null,
    withFields: boolean,
  ): Promise<Map<NodeId, Neighbourhood>> {
    const rows = await this.session.sql.rows<LinkRow>(
      `SELECT node, role, claim AS id, recorded_from AS commit, origin, subject, valid_from AS "from", valid_to AS "to",
              ${withFields ? 'content' : 'outline AS content'}
       FROM links WHERE node = ANY($1::uuid[]) AND recorded_from <= $2 AND recorded_to > $2
         AND role IN ('ALIAS', 'LIFECYCLE'${side === null ? '' : `, '${side}'`})`,
      [nodes, this.commit],
    );
    const valueOf = await this.session.contents.load(rows.map((row) => row.content));
    const around = new Map(
      nodes.map((node): [NodeId, Neighbourhood] => [node, { flows: [], aliases: [], changes: [] }]),
    );
    const listOf = (node: NodeId, role: LinkRole): Linked<object>[] | undefined =>
      role === 'PARENT' ? undefined : around.get(node)?.[LISTS[role]];
    for (const { node, role, id, commit, origin, subject, from, to, content } of this.standing(rows))
      listOf(node, role)?.push({ id, commit, origin, subject, from, to, value: valueOf(content) });
    for (const { node, role, claim } of this.overlay?.linksAt(nodes) ?? []) {
      if (role !== 'ALIAS' && role !== 'LIFECYCLE' && role !== side) continue;
      const { id, commit, origin, subject, from, to } = claim;
      const value = withFields ? claim.value : outlineValueOf(claim);
      listOf(node, role)?.push({ id, commit, origin, subject, from, to, value });
    }
    return around;
  }

  private standing<Row extends { id: number }>(rows: Row[]): Row[] {
    const closed = this.overlay?.closedIds;
    return closed ? rows.filter(({ id }) => !closed.has(id)) : rows;
  }
}
