import {
  allFieldsOf,
  type DefinedPolicy,
  isCritical,
  type Ownership,
  ownersOf,
  policiesOf,
} from '#governance';
import {
  areRelated,
  byName,
  fieldsOf,
  type GraphNode,
  graphNode,
  nodesOfPlaces,
  typeOf,
  type View,
} from '#lineage';
import { byText, groupBy, least, type NodeId, unique } from '#model';
import type { Instant } from '#time';
import { bestOf, gradeOf, type Hit, type Severity } from './hit.js';
import { listOf } from './words.js';

/** The hits at one time. */
export interface Scene {
  readonly hits: readonly Hit[];
  /** The model at that time, without the change and with it. */
  readonly before: View;
  readonly after: View;
  /** Where owners and policies are read: never in the past, since it is today's owners who must be told. */
  readonly governed: View;
}

export type SceneHit = Hit & { readonly scene: Scene };

const CRITICALITIES = ['CRITICAL', 'REGULATED', 'ORDINARY'] as const;

export interface Effect {
  readonly node: GraphNode;
  readonly hit: SceneHit;
  readonly severity: Severity;
  readonly reason: string;
  readonly uncertain: boolean;
  readonly indirect: boolean;
  readonly ended: boolean;
  readonly effectiveFrom: Instant;
  readonly criticality: (typeof CRITICALITIES)[number];
  readonly rankedFor: readonly string[];
  readonly policies: readonly DefinedPolicy[];
  readonly owners: readonly Ownership[];
}

export interface AffectedField extends Effect {
  readonly becomesUntraced: boolean;
}

export interface Affected extends Effect {
  readonly isReport: boolean;
  readonly fields: readonly AffectedField[];
}

interface Target {
  readonly node: GraphNode;
  readonly hit: SceneHit;
  readonly from: Instant;
}

interface Found extends Target {
  readonly isReport: boolean;
  /** No field stands for all that is hit of it. */
  readonly whole: boolean;
  readonly fields: readonly Target[];
}

/** Each dataset and job that is hit, the most critical first. */
export async function affectedIn(scenes: readonly Scene[], lookback: number): Promise<Affected[]> {
  const located = (await Promise.all(scenes.map(locate))).flat();
  const found = await Promise.all(
    [...groupBy(located, ({ node }) => node.id).values()].map((all) => find(all, lookback)),
  );
  // Asked in one turn, so that they share one spread of policies.
  const affected = await Promise.all(found.flat().map((one) => weigh(one, lookback)));
  return affected.filter(isWorthListing).sort(byRank);
}

/** What the change itself brings into the store is not affected by it. */
async function locate(scene: Scene): Promise<{ node: GraphNode; hit: SceneHit }[]> {
  const known = await scene.before.snapshot.names.byIds(unique(scene.hits.map(({ node }) => node)));
  const nodes = await nodesOfPlaces(
    scene.governed,
    known.map(({ id }) => ({ node: id, field: null })),
  );
  const byId = new Map<NodeId, GraphNode | undefined>(known.map(({ id }, index) => [id, nodes[index]]));
  return scene.hits.flatMap((hit) => {
    const node = byId.get(hit.node);
    return node ? { node, hit: { ...hit, scene } } : [];
  });
}

async function find(
  located: readonly { node: GraphNode; hit: SceneHit }[],
  lookback: number,
): Promise<Found[]> {
  const hits = located.map(({ hit }) => hit);
  const best = bestOf(hits);
  const node = located.find(({ hit }) => hit === best)?.node;
  if (!node) return [];
  const views = unique([node.view, ...hits.map(({ scene }) => scene.before)]);
  const types = await Promise.all(views.map((view) => typeOf({ ...node, view })));
  const isReport = node.kind === 'DATASET' && types.includes('report');

  const wholes = hits
    .filter(({ field }) => field === null)
    .map((hit) => (hit.vague ? { ...hit, uncertain: true } : hit));
  const byOutermost = groupBy(
    hits.filter(({ field }) => field !== null),
    ({ field }) => field?.split('.', 1)[0],
  );
  const names = unique([
    ...(await fieldNamesOf(node, isReport, lookback)),
    ...hits.flatMap(({ field }) => field ?? []),
  ]);
  const fields = names.flatMap((name) => {
    const own = byOutermost.get(name.split('.', 1)[0])?.filter(({ field }) => areRelated(field ?? '', name));
    return targetOf(graphNode(node.view, node.names, name), [...(own ?? []), ...wholes]);
  });
  return targetOf(node, hits).map((target) => ({ ...target, isReport, whole: wholes.length > 0, fields }));
}

async function fieldNamesOf(node: GraphNode, isReport: boolean, lookback: number): Promise<string[]> {
  if (isReport) return (await allFieldsOf(node, lookback)).flatMap(({ field }) => field ?? []);
  return node.kind === 'JOB' ? [] : (await fieldsOf(node.view, node.ids)).map(({ name }) => name);
}

function targetOf(node: GraphNode, hits: readonly SceneHit[]): Target[] {
  const hit = bestOf(hits);
  if (!hit) return [];
  const alike = hits.filter(({ cause }) => cause.severity === hit.cause.severity);
  return [{ node, hit, from: least(alike.map(({ scene }) => scene.before.asOf)) }];
}

async function weigh(found: Found, lookback: number): Promise<Affected> {
  const [own, fields] = await Promise.all([
    factsOf(found, lookback),
    Promise.all(
      found.fields.map(async (field): Promise<AffectedField> => {
        const facts = await factsOf(field, lookback);
        return { ...effectOf(field, facts, []), becomesUntraced: false };
      }),
    ),
  ]);
  // A dataset has the policies of all its fields, of which only some may be hit.
  const policies = unique([
    ...(found.whole ? own.policies : []),
    ...fields.flatMap((field) => field.policies),
  ]);
  const critical = fields.filter(({ criticality }) => criticality === 'CRITICAL');
  return {
    ...effectOf(found, { ...own, policies }, critical),
    isReport: found.isReport,
    fields: fields.sort(
      (a, b) => byCriticality(a, b) || gradeOf(a.hit) - gradeOf(b.hit) || byName(a.node, b.node),
    ),
  };
}

type Facts = Pick<Effect, 'policies' | 'owners'> & { readonly critical: boolean };

async function factsOf({ node }: Target, lookback: number): Promise<Facts> {
  const [applied, owners, critical] = await Promise.all([
    policiesOf(node, lookback),
    ownersOf(node),
    isCritical(node),
  ]);
  return { policies: applied.map(({ policy }) => policy), owners, critical };
}

function effectOf(
  { node, hit, from }: Target,
  { policies, owners, critical }: Facts,
  criticalFields: readonly Effect[],
): Effect {
  const regulations = policies.filter(({ kind }) => kind === 'regulation').map(({ name }) => name);
  const elements = criticalFields.map((field) => field.node.field ?? '');
  const { cause, uncertain, indirect, ended } = hit;
  return {
    ...{ node, hit, owners, uncertain, indirect, ended },
    policies: policies.toSorted((a, b) => byText(a.id, b.id)),
    severity: cause.severity,
    reason: hit.reason ?? cause.explain(hit),
    effectiveFrom: from,
    criticality:
      critical || elements.length > 0 ? 'CRITICAL' : regulations.length > 0 ? 'REGULATED' : 'ORDINARY',
    rankedFor: [
      critical && 'a critical data element',
      elements.length > 0 &&
        `holds the critical data element${elements.length > 1 ? 's' : ''} ${listOf(elements)}`,
      regulations.length > 0 && `falls under ${listOf(regulations)}`,
    ].filter((words) => words !== false),
  };
}

/** The subject is no news to whoever asks, unless it is a report or critical. */
function isWorthListing({ hit, isReport, criticality, fields }: Affected): boolean {
  return !hit.subject || isReport || criticality === 'CRITICAL' || fields.some((field) => !field.hit.subject);
}

function byCriticality(a: Effect, b: Effect): number {
  return CRITICALITIES.indexOf(a.criticality) - CRITICALITIES.indexOf(b.criticality);
}

function byRank(a: Affected, b: Affected): number {
  const elements = ({ fields }: Affected): number =>
    fields.filter(({ criticality }) => criticality === 'CRITICAL').length;
  return (
    byCriticality(a, b) ||
    gradeOf(a.hit) - gradeOf(b.hit) ||
    elements(b) - elements(a) ||
    a.hit.depth - b.hit.depth ||
    byName(a.node, b.node)
  );
}
