import {
  disagreementsOf,
  everywhere,
  type GraphNode,
  type Lineage,
  lineageOf,
  nodesWithIds,
  typeOf,
  type View,
} from '#lineage';
import { count, mustGet } from '#model';
import { spreadAround, spreadEverywhere } from './applied-policies.js';
import { attestationOf } from './attestation.js';
import { violationsIn } from './checks.js';
import { type Finding, inOrder, type Inquiry, type Inspection } from './finding.js';
import { ownLookbackOf } from './report-period.js';
import { subjectsAsNodes } from './glossary.js';
import { hasOwner } from './ownership.js';
import { requirePolicy } from './policies.js';
import { renamesAmong, renamesEverywhere } from './renamed.js';
import { allFieldsOf, guessedIn, type Traces, tracesOf } from './report-fields.js';

/** All that is upstream of a report, as datasets and as its fields' traces. */
export interface Survey {
  readonly report: GraphNode;
  readonly upstream: Lineage;
  readonly fields: readonly GraphNode[];
  readonly traces: Traces;
}

export async function surveyOf(report: GraphNode, lookback: number): Promise<Survey> {
  const upstream = await lineageOf(report, { direction: 'UPSTREAM', lookback, withFields: true });
  const fields = await allFieldsOf(report, lookback);
  return { report, upstream, fields, traces: await tracesOf(report, fields, lookback) };
}

/** The datasets that a model calls reports. */
export async function reportsIn(view: View): Promise<GraphNode[]> {
  const claims = (await everywhere(view, 'type')).filter(({ value }) => value.type === 'report');
  const nodes = (await subjectsAsNodes(view, claims)).filter(({ kind }) => kind === 'DATASET');
  const types = await Promise.all(nodes.map(typeOf));
  return nodes.filter((_, index) => types[index] === 'report');
}

export async function findingsOf(survey: Survey, inspection: Inspection): Promise<Finding[]> {
  const { report, upstream } = survey;
  const spread = await spreadAround(report.view, upstream.nodes, inspection.lookback);
  return inOrder([
    ...(await findingsUpstream(survey, inspection)),
    ...(await violationsIn(spread, inspection)),
  ]);
}

/** Of every report, of every policy's checks wherever it reaches, and of every attestation. */
export async function findingsIn(view: View, inquiry: Inquiry, onlyOf?: string | null): Promise<Finding[]> {
  const inspection = { ...inquiry, lookback: inquiry.lookback ?? 0 };
  const findings = [await violationsIn(await spreadEverywhere(view, inspection.lookback), inspection)];
  if (onlyOf != null) {
    const wanted = await requirePolicy(view, onlyOf);
    return inOrder(findings.flat().filter(({ policy }) => policy === wanted));
  }
  findings.push(await renamesEverywhere(view, inspection));
  for (const report of await reportsIn(view)) {
    const lookback = inquiry.lookback ?? (await ownLookbackOf(report));
    // A longer lookback can carry a policy further than the search of the whole model did.
    const find = lookback === inspection.lookback ? findingsUpstream : findingsOf;
    findings.push(await find(await surveyOf(report, lookback), { ...inspection, lookback }));
  }
  for (const attested of await subjectsAsNodes(view, await everywhere(view, 'attestation')))
    findings.push(await lapsesOf(attested, inspection));
  return inOrder(findings.flat());
}

const GAPS = {
  NO_WRITER: 'Nothing known writes it, and it is not declared an origin.',
  WRITER_ENDED: "Its writer's flow has ended.",
  UNKNOWN_INPUTS: 'It is written from no known source.',
};

async function findingsUpstream(survey: Survey, inspection: Inspection): Promise<Finding[]> {
  const { report, upstream } = survey;
  const ofNodes = await Promise.all(upstream.nodes.map(flawsOf));
  if (survey.fields.length === 0 && (await typeOf(report)) === 'report')
    ofNodes.push([
      { kind: 'GAP', node: report, message: 'None of its lines is known, so none can be traced.' },
    ]);
  return [
    ...gapsOf(survey),
    ...openBlindSpotsOf(survey),
    ...(await guessesOf(survey)),
    ...ofNodes.flat(),
    ...(await renamesAmong(upstream.nodes, inspection)),
    ...(await resumptionsIn(upstream, inspection)),
    ...(await lapsesOf(report, inspection)),
  ];
}

function openBlindSpotsOf({ upstream, traces }: Survey): Finding[] {
  return [...upstream.blindSpots, ...traces.lineage.blindSpots]
    .filter(({ acceptance }) => !acceptance)
    .map(({ id, node, kind, description, ended }) => ({
      kind: kind === 'disagreement' ? 'DISAGREEMENT' : 'BLIND_SPOT',
      node,
      message: `${description}${ended ? ' This ended within the lookback.' : ''} (${id})`,
      blindSpot: id,
    }));
}

function gapsOf({ upstream, traces, fields }: Survey): Finding[] {
  const nodes = new Map([...upstream.nodes, ...traces.lineage.nodes].map((node) => [node.id, node]));
  const ofDatasets = new Set(
    upstream.gaps.flatMap(({ node, reason }) => (reason === 'BLIND_SPOT' ? [] : node)),
  );
  // A dataset with no source says it for all its fields.
  const ofFields = traces.lineage.gaps.filter(
    ({ node }) => !ofDatasets.has(mustGet(nodes, node).names[0].id),
  );
  const findings = [...upstream.gaps, ...ofFields].flatMap(({ node, reason }): Finding[] =>
    reason === 'BLIND_SPOT' ? [] : [{ kind: 'GAP', node: mustGet(nodes, node), message: GAPS[reason] }],
  );
  for (const [id] of [upstream.frontier, traces.lineage.frontier])
    if (id !== undefined)
      findings.push({
        kind: 'INCOMPLETE',
        node: mustGet(nodes, id),
        message: 'The walk hit its limit here, so not all was checked.',
      });
  if (findings.length > 0) return findings;
  const circling = fields.filter((field) => traces.tracingOf(field) === 'UNTRACED');
  return circling.map((node) => ({
    kind: 'GAP',
    node,
    message: 'Its trace ends in a circle, and at no declared origin.',
  }));
}

async function guessesOf({ upstream, traces }: Survey): Promise<Finding[]> {
  const ofDatasets = new Set(await guessedIn(upstream));
  const ofFields = new Set(traces.guessed);
  // A dataset says it for all its fields.
  const nodes = [
    ...upstream.nodes.filter(({ id }) => ofDatasets.has(id)),
    ...traces.lineage.nodes.filter(({ id, names }) => ofFields.has(id) && !ofDatasets.has(names[0].id)),
  ];
  return nodes.map((node) => ({
    kind: 'GAP',
    node,
    message: 'Only provisional edges feed it, so Varve cannot tell where its data comes from.',
  }));
}

async function flawsOf(node: GraphNode): Promise<Finding[]> {
  const [owned, disagreements] = await Promise.all([hasOwner(node), disagreementsOf(node)]);
  const findings = disagreements.map(({ aspect, sides }): Finding => {
    const words = sides.map(({ model, value }) => `${model} says "${value}"`).join(', ');
    return { kind: 'DISAGREEMENT', node, message: `Models differ on its ${aspect}: ${words}.` };
  });
  return owned ? findings : [{ kind: 'UNOWNED', node, message: 'It has no owner.' }, ...findings];
}

async function resumptionsIn({ view, nodes }: Lineage, { calendar }: Inspection): Promise<Finding[]> {
  const jobs = nodes.filter(({ kind }) => kind === 'JOB');
  const found = await Promise.all(
    jobs.map(async (job) => (await view.holding(job.ids, 'resumed')).map((claim) => ({ job, ...claim }))),
  );
  const retired = await nodesWithIds(
    view,
    found.flat().map(({ value }) => value.node),
  );
  return found.flat().map(({ job, value }) => {
    const what = value.node === job.id ? 'it' : mustGet(retired, value.node).name;
    return {
      kind: 'RAN_AFTER_RETIREMENT',
      node: job,
      message: `It has run since ${what} was retired on ${calendar.day(value.retiredAt)}.`,
    };
  });
}

async function lapsesOf(node: GraphNode, { views, calendar, filedAt }: Inspection): Promise<Finding[]> {
  const standing = await attestationOf(node, views, filedAt);
  if (!standing) return [];
  const { attested, changes, overdue, reviewBy, cannotTell } = standing;
  const which = `Its attestation of ${calendar.day(attested.asOf)}`;
  const findings: Finding[] = [];
  if (overdue)
    findings.push({
      kind: 'REVIEW_OVERDUE',
      node,
      message: `${which} was due for review by ${calendar.day(reviewBy - 1)}.`,
    });
  if (changes.length > 0)
    findings.push({
      kind: 'ATTESTATION_STALE',
      node,
      message: `${which} is stale: ${count(changes.length, 'difference')} upstream since.`,
    });
  else if (cannotTell !== null)
    findings.push({ kind: 'INCOMPLETE', node, message: `${which} may be stale. ${cannotTell}` });
  return findings;
}
