import { fieldsOf, type GraphNode, isOrigin, retiredAt } from '#lineage';
import { canonicalJson, groupBy, isJob, type NodeId, sortedUnique, unique } from '#model';
import { follow, type Hit, onJob, type Severity, startAt } from './hit.js';
import { feeds, isIndirect, type Link, mayWrite, writerOf } from './links.js';
import { retyping } from './questions.js';
import { isSameType, listOf, type Namer } from './words.js';

/** A dataset or job and the links into it, without a change or with it. */
export interface Side {
  readonly node: GraphNode;
  readonly links: readonly Link[];
}

export interface Differences {
  /** Where a walk sets out from. */
  readonly starts: Hit[];
  /** The jobs whose work is no longer the same. */
  readonly jobs: Hit[];
}

/** An edge under each name of its source, since an alias that comes or goes makes no other edge. */
function edgeKeysOf({ edge }: Link): string[] {
  return unique([edge.from, ...edge.supports.map(({ source }) => source)]).map(
    (source) => source + (edge.via ?? ''),
  );
}

function keysOf(link: Link): string[] {
  return edgeKeysOf(link).map((key) => key + JSON.stringify([link.fromField, link.toField]));
}

function indexOf(links: readonly Link[], keys = keysOf): (link: Link) => Link | undefined {
  const index = new Map(links.flatMap((link) => keys(link).map((key) => [key, link] as const)));
  return (link) =>
    keys(link)
      .map((key) => index.get(key))
      .find((found) => found !== undefined);
}

const ruleOf = ({ how }: Link): string => sortedUnique(how.map(canonicalJson)).join();

/** What differs in how one dataset or job is fed, and in its fields. */
export async function differencesOf(
  before: Side,
  after: Side,
  name: Namer,
  isRetired: (node: NodeId) => boolean,
): Promise<Differences> {
  const { id } = after.node;
  const live = after.links.filter(({ ended }) => !ended);
  const [was, is] = [indexOf(before.links), indexOf(after.links)];
  const edgeWas = indexOf(
    before.links.filter(({ ended }) => !ended),
    edgeKeysOf,
  );
  const edgeIs = indexOf(live, edgeKeysOf);
  // Field detail on an edge that had none says more of the same edge.
  const lost = before.links.filter((link) => {
    const now = is(link);
    return (!now || (now.ended && !link.ended)) && !(link.coarse && edgeIs(link));
  });
  const gained = live.filter((link) => {
    const edge = edgeWas(link);
    return (was(link)?.ended ?? true) && !(edge && (edge.coarse || link.coarse));
  });
  const reworked = live.filter((link) => {
    const old = was(link);
    return old?.ended === false && ruleOf(old) !== ruleOf(link);
  });

  const [wasOrigin, origin] = await Promise.all([isOrigin(before.node), isOrigin(after.node)]);
  const unfed = !origin && !isJob(id) && !live.some(feeds);
  const found: Differences = { starts: [], jobs: [] };
  const note = (severity: Severity, field: string | null, words: string, link?: Link): Hit => {
    const title = name(id, field);
    const cause = { severity, explain: () => `It comes from ${title}, which ${words}.` };
    const way = link && follow(startAt(link.edge.from, link.fromField, cause), link);
    return { ...(way ?? startAt(id, field, cause)), node: id, field, reason: `${title} ${words}.` };
  };
  if (isRetired(id)) {
    if (retiredAt(before.node) === null)
      found.starts.push(note(isJob(id) ? 'CHANGES' : 'BREAKS', null, 'is retired'));
  } else if (unfed && wasOrigin) found.starts.push(note('CHANGES', null, 'is no longer a declared origin'));
  for (const [field, words] of await fieldDifferences(before.node, after.node, live)) {
    if (words === null) found.starts.push(note('BREAKS', field, 'is removed'));
    else {
      const reason = `${name(id, field)} changes from ${words.from} to ${words.to}.`;
      found.starts.push(startAt(id, field, retyping(name(id, field), words.from, words.to), reason));
    }
  }
  for (const field of await movedFields(before.node, after.node))
    found.starts.push(note('CHANGES', field, 'moves within its record'));

  const sourcesOf = (links: readonly Link[]): string =>
    listOf(
      links.map(
        ({ edge, fromField }) =>
          name(edge.from, fromField) + (edge.via === null ? '' : ` (via ${name(edge.via)})`),
      ),
    );
  const changes = [
    ...lost.map((link) => ({ link, kind: 'lost' })),
    ...gained.map((link) => ({ link, kind: 'gained' })),
    ...reworked.map((link) => ({ link, kind: 'reworked' })),
  ];
  for (const group of groupBy(changes, ({ link }) => JSON.stringify([link.coarse, link.toField])).values()) {
    const of = (wanted: string): Link[] => group.flatMap(({ link, kind }) => (kind === wanted ? link : []));
    const [gone, come, altered] = [of('lost'), of('gained'), of('reworked')];
    const field = isJob(id) ? null : (group[0]?.link.toField ?? null);
    const blurred = gone.length > 0 && gone.every((link) => edgeIs(link)?.coarse);
    const left = live.filter(
      (link) => feeds(link) && (field === null || (mayWrite(link, field) && !isIndirect(link))),
    );
    // A job that still expects a retired input is not mended by its other inputs.
    const starved = new Set(gone.filter(({ edge }) => isRetired(edge.from)).map(writerOf));
    const stranded = !origin && left.length === 0 && gone.some((link) => field === null || !isIndirect(link));
    const starves =
      starved.size > 0 && gained.length === 0 && left.every((link) => starved.has(writerOf(link)));
    const words = [
      gone.length > 0 &&
        (blurred ? `loses the field detail of ${sourcesOf(gone)}` : `loses ${sourcesOf(gone)}`),
      come.length > 0 && `gains ${sourcesOf(come)}`,
      altered.length > 0 && `is worked out differently from ${sourcesOf(altered)}`,
      stranded && 'has no source left',
    ]
      .filter((part) => part !== false)
      .join(', and ');
    for (const { link } of group) {
      const hit = note(stranded || starves ? 'BREAKS' : 'CHANGES', field, words, link);
      found.starts.push(unfed && stranded && link.coarse ? { ...hit, vague: false } : hit);
      const job = writerOf(link);
      if (!isJob(job)) continue;
      const severity = starved.has(job) && !isRetired(job) && gained.length === 0 ? 'BREAKS' : 'CHANGES';
      const reason = isRetired(job) ? `${name(job)} is retired.` : hit.reason;
      found.jobs.push({ ...onJob(hit, job), cause: { ...hit.cause, severity }, reason });
    }
  }
  return found;
}

/** The fields that are retyped, and with null those that are removed. One that a mapping still writes is there yet. */
async function fieldDifferences(
  before: GraphNode,
  after: GraphNode,
  live: readonly Link[],
): Promise<Map<string, { from: string; to: string } | null>> {
  const [old, now] = await Promise.all([fieldsOf(before.view, before.ids), fieldsOf(after.view, after.ids)]);
  const types = new Map(now.map(({ name, type }) => [name, type]));
  const written = new Set(live.map(({ toField }) => toField));
  const differences = new Map<string, { from: string; to: string } | null>();
  for (const { name, type: from } of old) {
    const to = types.get(name);
    if (!types.has(name) && !written.has(name)) differences.set(name, null);
    else if (from !== undefined && to !== undefined && !isSameType(from, to))
      differences.set(name, { from, to });
  }
  return differences;
}

async function movedFields(before: GraphNode, after: GraphNode): Promise<string[]> {
  const [old, now] = await Promise.all([fieldsOf(before.view, before.ids), fieldsOf(after.view, after.ids)]);
  const offsets = new Map(now.map(({ name, offset }) => [name, offset]));
  return old.flatMap(({ name, offset }) =>
    offset === undefined || (offsets.get(name) ?? offset) === offset ? [] : name,
  );
}

/** For a walk over the changed model: the links that the change ends must not come back through the lookback. */
export function endedByChange(before: readonly Link[]): (link: Link) => boolean {
  const keyOf = (link: Link): string[] => keysOf(link).map((key) => key + link.edge.to);
  const held = indexOf(
    before.filter(({ ended }) => !ended),
    keyOf,
  );
  return (link) => link.ended && held(link) !== undefined;
}
