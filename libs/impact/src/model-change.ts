import { isTraced, tracesOf } from '#governance';
import type { Ledger } from '#ledger';
import { graphNode, nodesOfPlaces, retiredAt, View } from '#lineage';
import {
  count,
  getOrCreate,
  isJob,
  joinChanges,
  type NodeId,
  sortedUnique,
  sourcesIn,
  traitsOf,
  unique,
  withAspect,
} from '#model';
import { type Change, changesIn } from '#modeling';
import { BEGINNING, covers, DAY, type Instant } from '#time';
import { type Affected, affectedIn, type Scene } from './affected.js';
import { answerOf, type Impact, type Limit } from './answer.js';
import { recalculated } from './calculations.js';
import { differencesOf, endedByChange } from './differences.js';
import { type Link, Links, writerOf } from './links.js';
import { type Downstream, walk } from './walk.js';
import { namerOf } from './words.js';

const MAX_TIMES = 50;

/** Compares a view with the same view under more uncommitted changes, at each time when one of them takes effect. */
export async function ifChanged(
  ledger: Ledger,
  before: View,
  after: View,
  title: string,
  lookback: number,
): Promise<Impact> {
  const layers = after.moment.overlay?.layers.slice(before.moment.overlay?.layers.length) ?? [];
  const all = changesIn(joinChanges(layers.map(({ change }) => change)));
  const changes = all.filter((change) => touchedBy(change).length > 0);
  const times = timesOf(changes, before.asOf);
  const limits = new Set<Limit>(times.length > MAX_TIMES ? ['TIMES'] : []);
  const scenes: Scene[] = [];
  for (const asOf of times.slice(0, MAX_TIMES)) {
    const at = async (view: View): Promise<View> =>
      asOf === view.asOf ? view : View.open(ledger, { ...view.moment, asOf });
    const due = changes.filter((change) =>
      asOf === before.asOf ? covers(change, asOf) : change.from === asOf,
    );
    const views = { before: await at(before), after: await at(after) };
    // A quarter-end flow that counts today counts for a change next year too.
    const days = lookback + Math.max(0, Math.ceil((asOf - before.asOf) / DAY));
    const { hits, truncated } = await compare(views.before, views.after, due, lookback > 0 ? days : 0);
    if (truncated) limits.add('EDGES');
    scenes.push({ ...views, hits, governed: asOf > before.asOf ? views.before : before });
  }
  const affected = await Promise.all(
    (await affectedIn(scenes, lookback)).map((one) => withTracing(one, limits)),
  );
  const wiped = all.filter(({ kind, origin }) => kind === 'WIPED' && origin === 'MODELED').length;
  const notes = [
    all.length === 0 && 'It changes nothing.',
    wiped > 0 && `It is a correction: it wipes ${count(wiped, 'recorded claim')} from the very start.`,
  ].filter((note) => note !== false);
  return answerOf({ view: before, lookback, title, notes, limits: [...limits] }, affected);
}

/** The nodes whose sources or fields a change may alter. Descriptions, owners and the like alter none. */
function touchedBy(change: Change): NodeId[] {
  if (change.aspect === 'flow') return [...sourcesIn(change.value).keys()];
  if (change.aspect === 'resumed') return [...sourcesIn(change.value.flow).keys()];
  if (change.aspect === 'alias' || change.aspect === 'suppressedAlias')
    return [change.subject, change.value.node];
  return traitsOf(change.aspect).altersLineage ? [change.subject] : [];
}

/** The present first, then what is to come, then the past from its near end. */
function timesOf(changes: readonly Change[], now: Instant): Instant[] {
  const starts = unique(changes.map(({ from }) => from)).sort((a, b) => a - b);
  return [
    ...(changes.some((change) => covers(change, now)) ? [now] : []),
    ...starts.filter((from) => from > now),
    ...starts.filter((from) => from < now && from > BEGINNING).reverse(),
  ];
}

async function compare(
  before: View,
  after: View,
  changes: readonly Change[],
  lookback: number,
): ReturnType<typeof walk> {
  const [intoBefore, intoAfter] = [
    new Links(before, 'UPSTREAM', lookback),
    new Links(after, 'UPSTREAM', lookback),
  ];
  const outOfBefore = new Links(before, 'DOWNSTREAM', lookback);
  const retired = unique(changes.flatMap(({ aspect, subject }) => (aspect === 'retired' ? subject : [])));
  await outOfBefore.prepare(retired);
  const flows = await before.snapshot.claims.about(retired.filter(isJob), ['flow']);
  const touched = await before.snapshot.names.byIds(
    unique([
      ...changes.flatMap(touchedBy),
      ...retired.flatMap((node) => outOfBefore.at(node).map(({ edge }) => edge.to)),
      ...flows.flatMap(({ value }) => [...sourcesIn(value).keys()]),
    ]),
  );
  const ids = sortedUnique(touched.map(({ id }) => id));
  await Promise.all([intoBefore.prepare(ids), intoAfter.prepare(ids)]);
  const links = ids.flatMap((id) => [...intoBefore.at(id), ...intoAfter.at(id)]);
  const near = unique([
    ...ids.map((id) => intoAfter.preferred(id)),
    ...links.flatMap((link) => [link.edge.from, writerOf(link)]),
  ]);
  const nodesIn = (view: View, some: readonly NodeId[]): ReturnType<typeof nodesOfPlaces> =>
    nodesOfPlaces(
      view,
      some.map((node) => ({ node, field: null })),
    );
  const [olds, news, neighbours, name] = await Promise.all([
    nodesIn(before, ids),
    nodesIn(after, ids),
    nodesIn(after, near),
    namerOf(after, near),
  ]);
  const gone = new Set(neighbours.flatMap((node) => (retiredAt(node) === null ? [] : node.ids)));
  const recalculations = new Set(withAspect(changes, 'calculation').map(({ subject }) => subject));
  const found = await Promise.all(
    ids.flatMap((id, index) => {
      const [old, node] = [olds[index], news[index]];
      if (!old || !node) return [];
      const was = { node: old, links: intoBefore.at(id) };
      const is = { node, links: intoAfter.at(id) };
      const isRecalculated = recalculations.has(id);
      return [
        differencesOf(was, is, name, (one) => gone.has(one)),
        ...(isRecalculated ? [recalculated(was, is, name)] : []),
      ];
    }),
  );
  const downstream = changedDownstream(outOfBefore, new Links(after, 'DOWNSTREAM', lookback));
  const { hits, truncated } = await walk(
    downstream,
    found.flatMap(({ starts }) => starts),
    after.maxEdges,
  );
  return { hits: [...found.flatMap(({ jobs }) => jobs), ...hits], truncated };
}

/** The walk is over the changed model, so that a reader which the same change moves elsewhere does not break. */
function changedDownstream(before: Links, after: Links): Downstream {
  const tests = new Map<NodeId, (link: Link) => boolean>();
  return {
    async prepare(nodes) {
      await Promise.all([before.prepare(nodes), after.prepare(nodes)]);
    },
    reading(node, field) {
      const isEnded = getOrCreate(tests, node, () => endedByChange(before.at(node)));
      return after.reading(node, field).filter((link) => !isEnded(link));
    },
  };
}

/** Marks the lines that could be followed back to declared origins, and no longer can. */
async function withTracing(report: Affected, limits: Set<Limit>): Promise<Affected> {
  if (!report.isReport) return report;
  const untraced = new Set<string | null>();
  for (const scene of unique(report.fields.map(({ hit }) => hit.scene))) {
    const names = report.fields.flatMap(({ hit, node }) => (hit.scene === scene ? [node.field] : []));
    const tracedIn = async (view: View): Promise<boolean[]> => {
      const [dataset = report.node] = await nodesOfPlaces(view, [{ node: report.node.id, field: null }]);
      const lines = names.map((name) => graphNode(view, dataset.names, name));
      const { lineage, tracingOf } = await tracesOf(dataset, lines, 0);
      if (lineage.truncated) limits.add('EDGES');
      return lines.map((line) => isTraced(tracingOf(line)));
    };
    const [was, is] = await Promise.all([tracedIn(scene.before), tracedIn(scene.after)]);
    for (const [index, name] of names.entries()) if (was[index] && !is[index]) untraced.add(name);
  }
  return {
    ...report,
    fields: report.fields.map((line) => ({ ...line, becomesUntraced: untraced.has(line.node.field) })),
  };
}
