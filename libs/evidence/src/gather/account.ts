import { setImmediate as nextTurn } from 'node:timers/promises';
import { controlsOf, type Coverage, coverageOf, type Inspection } from '#governance';
import {
  aliasesOf,
  byName,
  citationsBehind,
  type GraphNode,
  isOrigin,
  type Lineage,
  systemOf,
} from '#lineage';
import { byText, chunks, type Citation, getOrCreate, groupBy, mustGet, type Origin, ORIGINS } from '#model';
import { BEGINNING, FOREVER, formatInstant } from '#time';
import type { Account, AttestationRecord, EdgeRecord, NodeRecord } from '../dossier.js';
import { blindSpotRecord } from './blind-spots.js';
import { calculationRecords } from './calculations.js';
import { GovernanceReader } from './governed.js';
import { ascending, changeRecord, partyRecord, placeRecord } from './records.js';
import { tracesOfLines } from './traces.js';

const MANUAL_TYPES: readonly (string | null)[] = ['manual-process', 'spreadsheet'];
const MARKS = ['type', 'system', 'description', 'origin', 'critical', 'field', 'alias'] as const;
const NODES_A_TURN = 1000;

/** All that is known of a report's upstream at the node's moment, in an order that depends on nothing else. */
export async function accountOf(report: GraphNode, inspection: Inspection): Promise<Account> {
  const coverage = await coverageOf(report, inspection);
  const { survey, traced, tracedExactly, owned, defined, attested, upstreamOwned } = coverage;
  const { head } = report.view.moment;
  const governance = new GovernanceReader(inspection.lookback);
  const nodes = await nodeRecords(survey.upstream, governance);
  const { steps, traces } = await tracesOfLines(survey.fields, survey.traces.lineage);
  const governed = await inTurns(survey.fields, (field) => governance.read(field));
  return {
    commit: head.number,
    knownAt: formatInstant(head.at),
    truncated: coverage.truncated,
    nodes,
    edges: await edgeRecords(survey.upstream, nodes),
    lines: governed.map((line, index) => {
      const { tracing = 'UNTRACED', cannotTell } = coverage.fields[index] ?? {};
      return { ...line, tracing, ...(cannotTell && { cannotTell }), trace: traces[index] ?? [] };
    }),
    steps,
    ...(await calculationRecords(survey.traces.lineage)),
    terms: governance.terms(),
    policies: governance.policies(),
    attestation: attestationRecord(coverage),
    findings: coverage.findings.map(({ kind, node, message, policy, uncertain = false }) => ({
      ...{ kind, node: placeRecord(node), message },
      ...{ policy: policy?.id ?? null, uncertain },
    })),
    coverage: { traced, tracedExactly, owned, defined, attested, upstreamOwned },
  };
}

/** Lets other requests in between the parts of a long list. */
async function inTurns<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (const part of chunks(items, NODES_A_TURN)) {
    results.push(...(await Promise.all(part.map(work))));
    await nextTurn();
  }
  return results;
}

function nodeRecords(
  { nodes, edges, gaps, blindSpots, frontier }: Lineage,
  governance: GovernanceReader,
): Promise<NodeRecord[]> {
  const originsAt = new Map<string | null, Set<Origin>>();
  for (const { from, to, via, origins } of edges)
    for (const id of [from, to, via])
      for (const origin of origins) getOrCreate(originsAt, id, () => new Set()).add(origin);
  const gapAt = new Map(gaps.map(({ node, reason }) => [node, reason]));
  const blindAt = groupBy(blindSpots, ({ node }) => node.id);
  const cutAt = new Set(frontier);
  return inTurns([...nodes.slice(0, 1), ...nodes.slice(1).sort(byName)], async (node) => {
    const [governed, system, declaredOrigin, controls, marks] = await Promise.all([
      governance.read(node, node !== nodes[0]),
      systemOf(node),
      isOrigin(node),
      controlsOf(node),
      Promise.all(MARKS.map((aspect) => node.view.holding(node.ids, aspect))),
    ]);
    const blind = await Promise.all((blindAt.get(node.id) ?? []).map(blindSpotRecord));
    return {
      ...governed,
      kind: node.kind === 'JOB' ? 'JOB' : 'DATASET',
      ...{ namespace: node.namespace, system },
      aliases: aliasesOf(node).map(({ namespace, name }) => ({ namespace, name })),
      origins: ORIGINS.filter((origin) => originsAt.get(node.id)?.has(origin)),
      declaredOrigin,
      gap: gapAt.get(node.id) ?? null,
      ...(blind.length > 0 && { blindSpots: blind }),
      frontier: cutAt.has(node.id),
      manual: MANUAL_TYPES.includes(governed.type) || controls.length > 0,
      controls: controls
        .toSorted((a, b) => a.claim.id - b.claim.id)
        .map(({ performer, frequency, description, evidence = null, claim }) => ({
          ...{ performer: partyRecord(performer), frequency, description, evidence },
          commit: claim.commit,
        })),
      commits: ascending(marks.flat().map(({ commit }) => commit)),
    };
  });
}

async function edgeRecords({ view, edges }: Lineage, nodes: readonly NodeRecord[]): Promise<EdgeRecord[]> {
  const cited = await citationsBehind(view, edges);
  const ranks = new Map(nodes.map(({ id }, index) => [id, index]));
  const rank = (id: string): number => mustGet(ranks, id);
  return edges
    .toSorted(
      (a, b) => rank(a.to) - rank(b.to) || rank(a.from) - rank(b.from) || byText(a.via ?? '', b.via ?? ''),
    )
    .map((edge) => ({ ...edge, citations: byFile(cited.edge(edge)) }))
    .map(({ from, to, via, origins, period, provisional, ended, supports, citations }) => ({
      ...{ from, to, via, origins },
      validFrom: period.from <= BEGINNING ? null : formatInstant(period.from),
      validTo: period.to >= FOREVER ? null : formatInstant(period.to),
      ...{ provisional, ended },
      commits: ascending(supports.map(({ claim }) => claim.commit)),
      citations,
    }));
}

function byFile(citations: readonly Citation[]): EdgeRecord['citations'] {
  const files = groupBy(citations, ({ fileName, digest, tab }) => JSON.stringify([fileName, digest, tab]));
  return [...files.values()].flatMap(([first, ...others]) =>
    first
      ? {
          file: first.fileName,
          digest: first.digest,
          tab: first.tab ?? null,
          ...(first.sourceCommit !== undefined && { sourceCommit: first.sourceCommit }),
          lines: ascending([first, ...others].map(({ line }) => line)),
        }
      : [],
  );
}

function attestationRecord({ attestation }: Coverage): AttestationRecord | null {
  if (!attestation) return null;
  const { party, claim, reviewBy, current, overdue, changes } = attestation;
  return {
    party: party && partyRecord(party),
    attestedAsOf: formatInstant(claim.value.asOf),
    attestedCommit: claim.value.commit,
    reviewBy: formatInstant(reviewBy),
    ...{ current, overdue, changes: changes.map(changeRecord), commit: claim.commit },
  };
}

/** The commits that an account rests on. */
export function commitsOf({ nodes, edges, lines, terms, policies, attestation }: Account): number[] {
  const governed = [...nodes, ...lines].flatMap((one) => [
    ...one.owners,
    ...one.terms,
    ...one.policies,
    ...one.exceptions,
  ]);
  const entries = [
    ...governed,
    ...nodes.flatMap(({ controls }) => controls),
    ...nodes
      .flatMap(({ blindSpots = [] }) => blindSpots)
      .flatMap(({ commit, accepted }) => [
        ...(commit === null ? [] : [{ commit }]),
        ...(accepted ? [accepted] : []),
      ]),
    ...terms,
    ...policies,
    ...(attestation ? [attestation] : []),
  ];
  return [...entries.map(({ commit }) => commit), ...[...nodes, ...edges].flatMap(({ commits }) => commits)];
}
