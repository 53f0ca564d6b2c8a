import { count, groupBy, mustGet, unique, uniqueBy } from '#model';
import type { Account, EdgeRecord, NodeRecord } from '../dossier.js';
import type { Words } from '../render/words.js';

export interface Box {
  readonly id: string;
  readonly ref: string;
  readonly title: string;
  readonly notes: readonly string[];
  readonly tags: readonly string[];
  readonly shape: 'report' | 'dataset' | 'job' | 'stack';
}

export interface Arrow {
  readonly from: string;
  readonly to: string;
  readonly kind: 'observed' | 'modeled' | 'stated' | 'provisional';
  readonly ended: boolean;
  readonly label: string;
}

/** Its first box is where all arrows lead. */
export interface Graph {
  readonly boxes: readonly Box[];
  readonly arrows: readonly Arrow[];
}

/** From so many on, sources that differ only in name share a box. */
const STACK = 5;
const MAX_RANGES = 12;

function kindOf({ provisional, origins }: EdgeRecord): Arrow['kind'] {
  return provisional
    ? 'provisional'
    : origins.includes('OBSERVED')
      ? 'observed'
      : origins.includes('MODELED')
        ? 'modeled'
        : 'stated';
}

function tagsOf({ gap, frontier, declaredOrigin, manual }: NodeRecord): string[] {
  return [
    gap ? 'GAP' : [],
    frontier ? 'CUT OFF' : [],
    declaredOrigin ? 'ORIGIN' : [],
    manual ? 'MANUAL' : [],
  ].flat();
}

/** A job is named in the box of what it writes, which halves the width. `markOf` tags what the other view lacks. */
export function datasetGraph(
  { nodes, edges }: Account,
  words: Words,
  markOf: (id: string) => string[],
): Graph {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const entering = groupBy(edges, ({ to }) => to);
  const leaving = groupBy(edges, ({ from }) => from);
  const writersOf = (id: string): NodeRecord[] =>
    unique((entering.get(id) ?? []).flatMap(({ via }) => via ?? [])).map((job) => mustGet(byId, job));
  const writers = new Map(nodes.map(({ id }) => [id, writersOf(id)]));
  const arrows = edges.map((edge): Arrow => {
    const label = edge.via !== null && mustGet(writers, edge.to).length > 1 ? words.ref(edge.via) : '';
    return { from: edge.from, to: edge.to, kind: kindOf(edge), ended: edge.ended, label };
  });
  const drawn = nodes.filter(({ id }, index) => index === 0 || entering.has(id) || leaving.has(id));
  const boxes = drawn.map((node, index): Box => {
    const jobs = mustGet(writers, node.id);
    const named =
      jobs.length > 3
        ? [`by ${count(jobs.length, 'job')}`]
        : jobs.map(({ id, name, manual }) => `by ${words.ref(id)}${manual ? ' (manual)' : ''}: ${name}`);
    const shape = index === 0 ? 'report' : node.kind === 'JOB' ? 'job' : 'dataset';
    return {
      id: node.id,
      ref: words.ref(node.id),
      title: node.name,
      notes: [node.system, ...named],
      tags: [...tagsOf(node), ...markOf(node.id)],
      shape,
    };
  });
  return stacked({ boxes, arrows });
}

function stacked({ boxes, arrows }: Graph): Graph {
  const fed = new Set(arrows.map(({ to }) => to));
  const leaving = groupBy(arrows, ({ from }) => from);
  const alike = groupBy(
    boxes.filter(({ id, shape }) => shape === 'dataset' && !fed.has(id)),
    ({ id, notes, tags }) => JSON.stringify([notes, tags, leaving.get(id)?.map(({ from, ...rest }) => rest)]),
  );
  const stacks = new Map<string, Box>();
  const hidden = new Set<string>();
  for (const members of alike.values()) {
    const [first, ...others] = members;
    if (!first || members.length < STACK) continue;
    stacks.set(first.id, {
      ...first,
      ref: rangesOf(members.map(({ ref }) => ref)),
      title: count(members.length, 'dataset'),
      shape: 'stack',
    });
    for (const { id } of others) hidden.add(id);
  }
  return {
    boxes: boxes.filter(({ id }) => !hidden.has(id)).map((box) => stacks.get(box.id) ?? box),
    arrows: arrows.filter(({ from }) => !hidden.has(from)),
  };
}

/** D1, D2, D3 and D7 as "D1–3, D7". */
function rangesOf(refs: readonly string[]): string {
  const ranges: [number, number][] = [];
  for (const number of refs.map((ref) => Number(ref.slice(1))).sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else ranges.push([number, number]);
  }
  const texts = ranges.map(([from, to]) => (from === to ? `D${from}` : `D${from}–${to}`));
  return texts.slice(0, MAX_RANGES).join(', ') + (texts.length > MAX_RANGES ? ' and others' : '');
}

export function systemGraph({ nodes, edges }: Account): Graph {
  const systems = new Map(nodes.map(({ id, system }) => [id, system]));
  const ends = new Set(edges.flatMap(({ from, to }) => [from, to]));
  const members = groupBy(
    nodes.filter(({ id }, index) => index === 0 || ends.has(id)),
    ({ system }) => system,
  );
  const boxes = [...members].map(([system, own], index): Box => {
    const amounts = [
      [own.filter(({ kind }) => kind === 'DATASET').length, 'dataset'],
      [own.filter(({ kind }) => kind === 'JOB').length, 'job'],
      [own.filter(({ gap }) => gap).length, 'gap'],
    ] as const;
    const note = amounts
      .filter(([amount]) => amount > 0)
      .map(([amount, noun]) => count(amount, noun))
      .join(', ');
    const tags = unique(own.flatMap(tagsOf)).filter((tag) => tag === 'GAP' || tag === 'CUT OFF');
    return {
      id: system,
      ref: '',
      title: system,
      notes: [note],
      tags,
      shape: index === 0 ? 'report' : 'stack',
    };
  });
  const arrows = edges.map((edge): Arrow => ({
    from: mustGet(systems, edge.from),
    to: mustGet(systems, edge.to),
    kind: kindOf(edge),
    ended: edge.ended,
    label: '',
  }));
  return {
    boxes,
    arrows: uniqueBy(
      arrows.filter(({ from, to }) => from !== to),
      (arrow) => JSON.stringify(arrow),
    ),
  };
}
