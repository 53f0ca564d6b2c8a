import { continues } from '#lineage';
import { chunks, getOrCreate, groupBy, isJob, type NodeId } from '#model';
import { follow, gradeOf, type Hit, onJob } from './hit.js';
import type { Link } from './links.js';

/** A link is a field edge, so a walk takes in more of them than it would of edges between datasets. */
const LINKS_AN_EDGE = 5;
const NODES_A_STEP = 2000;

export interface Downstream {
  prepare(nodes: readonly NodeId[]): Promise<void>;
  reading(node: NodeId, field: string | null): readonly Link[];
}

/** Breadth first. A place is entered again only by a way that is better in some respect than each before it. */
export async function walk(
  links: Downstream,
  starts: readonly Hit[],
  maxEdges: number,
): Promise<{ hits: Hit[]; truncated: boolean }> {
  const hits: Hit[] = [];
  const grades = new Map<string, number[]>();
  const enter = (hit: Hit, visit: string): boolean => {
    const [grade, known] = [gradeOf(hit), getOrCreate(grades, visit, () => [])];
    if (known.some((other) => (other & grade) === other)) return false;
    known.push(grade);
    hits.push(hit);
    return true;
  };
  const followed = new Set<Link>();
  const byDepth = groupBy(starts, ({ depth }) => depth);
  let level: Hit[] = [];
  for (let depth = 0; level.length > 0 || byDepth.size > 0; depth++) {
    for (const start of byDepth.get(depth) ?? []) if (enter(start, visitOf(start))) level.push(start);
    byDepth.delete(depth);
    const next: Hit[] = [];
    for (const some of chunks(level, NODES_A_STEP)) {
      await links.prepare(some.map(({ node }) => node));
      for (const hit of some) {
        const by = isJob(hit.node) ? hit.link?.edge : undefined;
        for (const link of links.reading(hit.node, hit.field)) {
          if (by && !continues(by, link.edge)) continue;
          if (followed.add(link).size > maxEdges * LINKS_AN_EDGE)
            return { hits: [...hits, ...[...byDepth.values()].flat()], truncated: true };
          const onward = follow(hit, link);
          if (link.edge.via !== null) enter(onJob(onward, link.edge.via), `via ${link.edge.via}`);
          if (enter(onward, visitOf(onward))) next.push(onward);
        }
      }
    }
    level = next;
  }
  return { hits, truncated: false };
}

/** The same for two hits that lead on to the same places. */
function visitOf({ node, field, vague, link }: Hit): string {
  if (isJob(node)) return node + (link?.edge.supports.map(({ claim }) => claim.id).join() ?? '');
  return field === null ? node + (vague ? '?' : '*') : `${node}.${field}`;
}
