import { byText, count, describeName, groupBy, mustGet, unique, uniqueBy } from '#model';
import { type Calendar, parseInstant } from '#time';
import {
  type Answer,
  type AnswerCalculation,
  type AnswerEdge,
  type AnswerNode,
  describeOwners,
  describePolicy,
  titleOf,
} from './lineage-answer.js';
import { describePeriod, type Line, type Span, styled } from './output.js';
import { fixLines, type Match } from './suggestions.js';

const GAPS = {
  NO_WRITER: 'nothing known writes it, and it is not declared an origin',
  WRITER_ENDED: "its writer's flow has ended",
  UNKNOWN_INPUTS: 'it is made from no known input',
  BLIND_SPOT: 'it has a blind spot',
};
const LIMITS = { DEPTH: 'the depth that was asked for', EDGES: 'the 50,000 edges that an answer holds' };
/** Past this the tree stops moving right, so that a very long chain stays printable. */
const MAX_INDENT = 150;
const SUGGESTIONS = 3;

interface Branch {
  readonly node: AnswerNode;
  readonly edge: AnswerEdge | null;
  /** What stands before the branch's first line, and before its others. */
  readonly first: string;
  readonly rest: string;
}

/** An answer as a tree. A node that is reached twice is opened once. */
export function lineageTree(answer: Answer, upstream: boolean, calendar: Calendar): Line[] {
  const [root] = answer.nodes;
  const nodes = new Map(answer.nodes.map((node) => [node.id, node]));
  const gaps = new Map(answer.gaps.map((gap) => [gap.node, gap]));
  const calculations = groupBy(answer.calculations ?? [], ({ node }) => node);
  const frontier = new Set(answer.frontier);
  const edgesAt = groupBy(answer.edges, (edge) => (upstream ? edge.to : edge.from));
  const farEnd = (edge: AnswerEdge): AnswerNode => mustGet(nodes, upstream ? edge.from : edge.to);
  const viaName = (edge: AnswerEdge): string => (edge.via === null ? '' : mustGet(nodes, edge.via).name);
  const throughRoot = uniqueBy(
    answer.edges.filter(({ via }) => via === root.id),
    farEnd,
  );

  const lines: Line[] = [];
  const opened = new Set<string>();
  const stack: Branch[] = [{ node: root, edge: null, first: '', rest: '' }];
  for (let branch = stack.pop(); branch; branch = stack.pop()) {
    const { node, edge, first, rest } = branch;
    const repeated = opened.has(node.id);
    opened.add(node.id);
    const own = repeated ? [] : [...(edge ? [] : throughRoot), ...(edgesAt.get(node.id) ?? [])];
    own.sort((a, b) => byText(titleOf(farEnd(a)), titleOf(farEnd(b))) || byText(viaName(a), viaName(b)));

    const gap = repeated ? undefined : gaps.get(node.id);
    // A modeler's rule shows on its edge.
    const rules = own.flatMap(({ transformations }) => transformations.map(({ description }) => description));
    const formulas = (calculations.get(node.id) ?? []).filter(
      ({ expression }) => upstream && !repeated && !rules.includes(expression),
    );
    const details: Span[] = [
      ...(repeated ? [] : describeNode(node)),
      ...(edge
        ? describeEdge(
            edge,
            edge.via === null || edge.via === root.id ? null : mustGet(nodes, edge.via),
            calendar,
          )
        : []),
      ...formulas.flatMap((formula) => describeCalculation(formula, node, calendar)),
      ...(gap ? [styled('yellow', `gap: ${GAPS[gap.reason]}`), ...describeSuggestions(gap.suggestions)] : []),
      ...(!repeated && frontier.has(node.id) ? [styled('yellow', 'more beyond the limit')] : []),
    ];
    const tail = `  ${node.namespace}${repeated ? '  (see above)' : ''}`;
    lines.push([styled('dim', first), styled('bold', titleOf(node)), styled('dim', tail)]);
    for (const detail of details) lines.push([styled('dim', rest + (own.length > 0 ? '│ ' : '  ')), detail]);

    for (const [index, next] of own.toReversed().entries()) {
      const [fork, stem] = index === 0 ? ['└─ ', '   '] : ['├─ ', '│  '];
      stack.push({
        node: farEnd(next),
        edge: next,
        first: rest + fork,
        rest: (rest + stem).slice(-MAX_INDENT),
      });
    }
  }
  return lines;
}

export function summaryOf({ nodes, edges, gaps, limits, rollup }: Answer, upstream: boolean): Line[] {
  const counts = [
    count(nodes.length, 'node'),
    count(edges.length, 'edge'),
    count(rollup.systems.length, 'system'),
  ];
  return [
    `${[...counts, ...(upstream ? [count(gaps.length, 'gap')] : [])].join(', ')}.`,
    ...limits.map((limit) => styled('yellow', `Truncated: there is more beyond ${LIMITS[limit]}.`)),
  ];
}

/** A job is not a branch of the tree, so blind spots are listed after it. */
export function blindSpotLines({ blindSpots }: Answer): Line[] {
  const inOrder = blindSpots.toSorted(
    (a, b) => byText(a.node.name, b.node.name) || byText(a.description, b.description),
  );
  const lines = inOrder.flatMap(({ id, node, description, accepted }): Line[] => [
    [`  ${node.name}`, styled('dim', `  ${node.namespace}  ${id}`)],
    accepted ? `    ${description}` : styled('yellow', `    ${description}`),
    ...(accepted
      ? [`    Accepted by ${accepted.by?.name ?? 'a person who has left'}: ${accepted.reason}`]
      : []),
  ]);
  return lines.length > 0 ? ['', styled('bold', 'Blind spots'), ...lines] : [];
}

export function systemLines({ rollup: { systems, links } }: Answer): Line[] {
  return systems.flatMap(({ name, nodes }) => [
    [styled('bold', name), styled('dim', `  ${count(nodes.length, 'node')}`)],
    ...links
      .filter(({ from }) => from === name)
      .map(({ to, via }) => [`  → ${to}`, styled('dim', via.length > 0 ? `  via ${via.join(', ')}` : '')]),
  ]);
}

const joined = (parts: readonly (string | false | null)[]): string => parts.filter(Boolean).join(' · ');

function describeNode(node: AnswerNode): Span[] {
  const facts = joined([
    node.type ?? (node.kind === 'JOB' && 'job'),
    describeOwners(node) || (node.kind !== 'FIELD' && 'no owner'),
    node.isOrigin && 'origin',
    node.droppedAt !== null && 'dropped',
    ...node.terms.map(({ name }) => `term ${name}`),
    ...node.policies.map(describePolicy),
  ]);
  const aliases = node.aliases.length > 0 ? `also ${node.aliases.map(describeName).join(', ')}` : '';
  return [facts, aliases].filter(Boolean);
}

const CALCULATED = { FIELD: '=', FILTER: 'rows:', WHOLE: 'logic:' };

function describeCalculation(
  { kind, field, expression, job, changedAt, previous }: AnswerCalculation,
  node: AnswerNode,
  calendar: Calendar,
): Span[] {
  const name = field === null || field === node.field ? '' : `${field} `;
  const since = changedAt && `since ${calendar.day(parseInstant(changedAt))}`;
  return [
    `${name}${CALCULATED[kind]} ${expression}  (${job.name})`,
    ...(since ? [styled('yellow', previous === null ? since : `${since}; before that ${previous}`)] : []),
  ];
}

/** Only the likeliest comes with its fix, to keep the tree readable. */
function describeSuggestions(suggestions: readonly Match[]): Span[] {
  return suggestions.slice(0, SUGGESTIONS).flatMap((match, index) => {
    const { from, to, reasons, fix } = match;
    const claim = fix.kind === 'FLOW' ? `${to.name} may be fed by` : 'it may be the same as';
    return [
      `${index > 0 ? 'or ' : ''}${claim} ${describeName(from)}: ${reasons.join('; ')}`,
      ...(index === 0 ? fixLines(match).map((line) => styled('dim', line)) : []),
    ];
  });
}

function describeEdge(edge: AnswerEdge, job: AnswerNode | null, calendar: Calendar): Span[] {
  const about = job && joined([job.type, describeOwners(job) || 'no owner']);
  const how = unique(
    edge.transformations.flatMap(({ subtype, description }) => description ?? subtype?.toLowerCase() ?? []),
  );
  const cautions = joined([
    edge.provisional &&
      (edge.origins.includes('OBSERVED') ? 'provisional: no run has confirmed it' : 'provisional: a guess'),
    edge.ended && 'ended: shown by the lookback',
    edge.lastSeenAt !== null &&
      `last seen ${calendar.day(parseInstant(edge.lastSeenAt))}, though its job still runs`,
    edge.inferred && 'inferred from SQL',
    edge.coarse && 'coarse: no field detail',
  ]);
  const facts = joined([
    job && `via ${job.name} (${about ?? ''})`,
    edge.origins.join(' and ').toLowerCase(),
    describePeriod(edge, calendar),
  ]);
  const detail = joined([edge.direct === false && 'indirect', edge.masking === true && 'masked', ...how]);
  return [
    styled('dim', facts),
    ...(detail ? [styled('dim', detail)] : []),
    ...(cautions ? [styled('yellow', cautions)] : []),
  ];
}
