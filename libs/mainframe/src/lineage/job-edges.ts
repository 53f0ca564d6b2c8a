import { getOrCreate, groupBy, unique } from '#model';
import type { FlowKind } from '../cobol/summary.js';
import type { Citation } from '../members/cards.js';
import { type Effect, isDirect, isLasting, type Store, type Use } from '../steps/effect.js';
import { type Detail, detailOf, type FieldEdge, type Records } from './field-edges.js';

/** A job stands on the side that is null: it only reads, or writes from nothing known. */
export interface JobEdge extends Detail {
  readonly from: Store | null;
  readonly to: Store | null;
  readonly provisional: boolean;
  readonly at: readonly Citation[];
}

/** Enough to find the way by, along a long chain of steps. */
const MAX_CITATIONS = 12;
const MAX_RULE = 300;

/** Every field edge comes here, and with so few citations a search is cheaper than a key for each. */
function cited(...lists: (readonly Citation[])[]): Citation[] {
  const kept: Citation[] = [];
  for (const list of lists)
    for (const one of list)
      if (
        kept.length < MAX_CITATIONS &&
        !kept.some(({ file, line }) => line === one.line && file === one.file)
      )
        kept.push(one);
  // A copy holds no spare room.
  return kept.slice();
}

/** A job's edges between lasting stores. What passes through a temporary dataset or table is joined end to end. */
export function edgesOf(effects: readonly Effect[], records: Records): JobEdge[] {
  const into = new Map<Store, Map<Store | null, JobEdge>>();
  for (const { from, to, pieces, at } of effects.flatMap((effect) => effect.transfers)) {
    const edge: JobEdge = {
      from: from.store,
      to: to.store,
      provisional: from.guessed || to.guessed,
      at: cited([from.at, at, to.at]),
      ...detailOf(records, from.store, to.store, pieces),
    };
    const edges = isLasting(from.store)
      ? [edge]
      : [...(into.get(from.store)?.values() ?? [])].map((first) => joined(first, edge));
    const known = getOrCreate(into, to.store, () => new Map());
    for (const one of edges) known.set(one.from, merged(one, known.get(one.from)));
  }
  const edges = [...into].flatMap(([store, known]) => (isLasting(store) ? [...known.values()] : []));
  return [
    ...edges,
    ...loneEdges(
      effects.flatMap(({ reads }) => reads),
      edges,
      'from',
    ),
    ...loneEdges(
      effects.flatMap(({ writes }) => writes),
      edges,
      'to',
    ),
  ];
}

/** For the stores that are used and on no edge. */
function loneEdges(uses: readonly Use[], edges: readonly JobEdge[], side: 'from' | 'to'): JobEdge[] {
  const linked = new Set(edges.map((edge) => edge[side]));
  return [...groupBy(uses, ({ store }) => store)].flatMap(([store, own]) => {
    const provisional = own.every(({ guessed }) => guessed);
    if (!isLasting(store) || linked.has(store)) return [];
    const at = cited(own.map((use) => use.at));
    return [{ from: null, to: null, [side]: store, provisional, fields: [], coarse: [], at }];
  });
}

function merged(edge: JobEdge, earlier?: JobEdge): JobEdge {
  const all = earlier ? [earlier, edge] : [edge];
  const coarse = unique(all.flatMap((one) => one.coarse));
  return {
    ...edge,
    provisional: all.every(({ provisional }) => provisional),
    fields: distinct(earlier ? earlier.fields.concat(edge.fields) : edge.fields),
    coarse: coarse.includes(null) ? [null] : coarse,
    at: cited(...all.map(({ at }) => at)),
  };
}

/** One edge for each pair of fields and kind, with the first one's rule and the citations of all. */
function distinct(edges: readonly FieldEdge[]): FieldEdge[] {
  const kept: FieldEdge[] = [];
  const places = new Map<string | null, Map<string, number[]>>();
  for (const edge of edges) {
    const bySource = getOrCreate(places, edge.to, () => new Map());
    const known = bySource.get(edge.from);
    const place = known?.find((index) => kept[index]?.kind === edge.kind);
    if (place !== undefined) {
      const first = kept[place] as FieldEdge;
      kept[place] = { ...first, at: cited(first.at, edge.at) };
    } else if (known) known.push(kept.push(edge) - 1);
    else bySource.set(edge.from, [kept.push(edge) - 1]);
  }
  return kept;
}

/** Into a temporary dataset, then out of it. */
function joined(first: JobEdge, second: JobEdge): JobEdge {
  const feeding = groupBy(first.fields, ({ to }) => to);
  const fields = [...(feeding.get(null) ?? [])];
  const rules = new Map<string, Map<string, string>>();
  for (const later of second.fields)
    for (const earlier of feeding.get(later.from) ?? []) {
      const known = getOrCreate(rules, earlier.rule, () => new Map());
      const rule = getOrCreate(known, later.rule, () => bothRules(earlier.rule, later.rule));
      const kind = bothKinds(earlier.kind, later.kind);
      fields.push({ from: earlier.from, to: later.to, kind, rule, at: cited(earlier.at, later.at) });
    }
  const vague = new Set(first.coarse);
  const inherited = vague.has(null)
    ? [null]
    : second.fields.filter(({ from }) => vague.has(from)).map(({ to }) => to);
  return {
    from: first.from,
    to: second.to,
    provisional: first.provisional || second.provisional,
    fields,
    coarse: fields.length === 0 ? [null] : [...second.coarse, ...inherited],
    at: cited(first.at, second.at),
  };
}

function bothKinds(earlier: FlowKind, later: FlowKind): FlowKind {
  if (!isDirect(later)) return later;
  return later === 'IDENTITY' || !isDirect(earlier) || earlier === 'AGGREGATION' ? earlier : later;
}

function bothRules(earlier: string, later: string): string {
  return earlier.endsWith(later) || earlier.length > MAX_RULE ? earlier : `${earlier}; ${later}`;
}
