import { count, groupBy, type Name, unique } from '#model';
import { type Calendar, parseInstant } from '#time';
import { titleOf } from './lineage-answer.js';
import { describeMoment, type Line, type Moment, MOMENT_FIELDS, type Span, styled } from './output.js';

interface Node extends Name {
  readonly field: string | null;
}

interface Effect {
  readonly node: Node;
  readonly severity: 'BREAKS' | 'CHANGES' | 'AFFECTED';
  readonly reason: string;
  readonly uncertain: boolean;
  readonly indirect: boolean;
  readonly ended: boolean;
  readonly becomesUntraced?: boolean;
  readonly effectiveFrom: string;
  readonly criticality: string;
  readonly rankedFor: readonly string[];
  readonly path?: readonly { node: Node; via: Name | null }[];
}

interface Affected extends Effect {
  readonly fields: readonly Effect[];
}

export interface Impact {
  readonly at: Moment;
  readonly title: string;
  readonly lookback: number;
  readonly notes: readonly string[];
  readonly reports: readonly Affected[];
  readonly datasets: readonly Affected[];
  readonly jobs: readonly Affected[];
  readonly owners: readonly {
    party: { name: string; email: string | null };
    stakes: readonly { node: Node; role: string }[];
  }[];
  readonly unowned: readonly Node[];
  readonly stalledReports: readonly Node[];
  readonly policies: readonly { policy: { name: string; kind: string | null }; nodes: readonly Node[] }[];
  readonly truncated: boolean;
  readonly limits: readonly (keyof typeof LIMITS)[];
}

const NODE = '{ kind namespace name field }';
const EFFECT = `node ${NODE} severity reason uncertain indirect ended effectiveFrom criticality rankedFor`;
const PATH = `path { node ${NODE} via { namespace name } coarse }`;

export const IMPACT_FIELDS = `${MOMENT_FIELDS} title lookback notes truncated limits
  reports { ${EFFECT} ${PATH} fields { ${EFFECT} becomesUntraced ${PATH} } }
  datasets { ${EFFECT} ${PATH} fields { ${EFFECT} } }
  jobs { ${EFFECT} ${PATH} fields { ${EFFECT} } }
  owners { party { id name email } stakes { role node ${NODE} } }
  unowned ${NODE} stalledReports ${NODE}
  policies { policy { id name kind } nodes ${NODE} }`;

const LIMITS = {
  EDGES: 'a walk met too many edges',
  TIMES: 'the change takes effect at too many different times',
};

const MARKS = {
  uncertain: 'the path crosses an edge with no field detail, or a provisional or inferred one',
  indirect: 'the path passes a filter or a join, so the value itself does not flow',
  ended: 'the path has an edge that no longer holds, and counts because of the lookback',
};

const SHOWN = 6;

function some(names: readonly string[]): string {
  return names.length > SHOWN + 1
    ? `${names.slice(0, SHOWN).join(', ')} and ${names.length - SHOWN} more`
    : names.join(', ');
}

const marksOf = (effect: Effect): (keyof typeof MARKS)[] =>
  (['uncertain', 'indirect', 'ended'] as const).filter((mark) => effect[mark]);

function section(title: string, lines: readonly Line[]): Line[] {
  return lines.length === 0 ? [] : ['', styled('bold', title), ...lines];
}

export function describeImpact(impact: Impact, calendar: Calendar): Line[] {
  const { at, reports, datasets, jobs, owners, unowned, policies } = impact;
  const tagsOf = (effect: Effect): Span[] => {
    const { severity, effectiveFrom, becomesUntraced } = effect;
    const from = effectiveFrom === at.asOf ? '' : ` from ${calendar.day(parseInstant(effectiveFrom))}`;
    const marks = [...marksOf(effect), ...(becomesUntraced ? ['becomes untraced'] : [])];
    return [
      severity === 'AFFECTED'
        ? ''
        : styled(severity === 'BREAKS' ? 'red' : 'yellow', `  ${severity.toLowerCase()}${from}`),
      marks.length === 0 ? '' : styled('yellow', `  [${marks.join(', ')}]`),
    ];
  };
  const why = ({ severity, reason }: Effect, indent: string): Line[] =>
    severity === 'AFFECTED' ? [] : [indent + reason];
  const heading = (one: Affected): Line[] => [
    ['  ', styled('bold', one.node.name), styled('dim', `  ${one.node.namespace}`), ...tagsOf(one)],
    ...(one.rankedFor.length > 0
      ? [`    ${one.criticality === 'CRITICAL' ? 'Critical' : 'Regulated'}: ${one.rankedFor.join('; ')}`]
      : []),
  ];
  const report = (one: Affected): Line[] => [
    ...heading(one),
    ...(one.fields.length === 0 ? [...why(one, '    '), ...pathLines(one, '    ')] : []),
    ...one.fields.flatMap((line, index): Line[] => {
      const next = one.fields[index + 1];
      // Lines that are hit in the same way share one explanation, below the last of them.
      const shared = next?.reason === line.reason && routeOf(next) === routeOf(line);
      const critical = line.criticality === 'CRITICAL' ? '  critical' : '';
      return [
        [`    › ${line.node.field ?? ''}`, styled('bold', critical), ...tagsOf(line)],
        ...(shared ? [] : [...why(line, '        '), ...pathLines(line, '        ')]),
      ];
    }),
  ];
  const other = (one: Affected): Line[] => {
    const named = one.fields.map(
      (field) => `${field.node.field ?? ''}${field.uncertain && !one.uncertain ? ' (uncertain)' : ''}`,
    );
    return [
      ...heading(one),
      ...why(one, '    '),
      ...(named.length > 0 ? [styled('dim', `    › ${some(named)}`)] : []),
    ];
  };
  const used = unique(
    [...reports, ...reports.flatMap(({ fields }) => fields), ...datasets, ...jobs].flatMap(marksOf),
  );
  return [
    styled('bold', impact.title),
    styled('dim', `${describeMoment(at, calendar)}, looking back ${count(impact.lookback, 'day')}`),
    '',
    summaryOf(impact),
    ...impact.stalledReports.map((report) =>
      styled('yellow', `The report ${titleOf(report)} may stall: a job that feeds it breaks.`),
    ),
    ...impact.notes,
    ...impact.limits.map((limit) => styled('red', `Incomplete: ${LIMITS[limit]}, so more may be affected.`)),
    ...section('Reports', reports.flatMap(report)),
    ...section('Owners to tell', [
      ...owners.flatMap(({ party, stakes }) => [
        `  ${party.name}${party.email === null ? '' : ` <${party.email}>`}`,
        ...[...groupBy(stakes, ({ role }) => role)].map(
          ([role, held]) => `    ${role} of ${some(held.map(({ node }) => titleOf(node)))}`,
        ),
      ]),
      ...(unowned.length > 0 ? [styled('yellow', `  Nobody owns ${some(unowned.map(titleOf))}`)] : []),
    ]),
    ...section(
      'Policies touched',
      policies.map(
        ({ policy, nodes }) =>
          `  ${policy.name}${policy.kind === null ? '' : ` (${policy.kind})`}: ${some(nodes.map(titleOf))}`,
      ),
    ),
    ...section('Other datasets', datasets.flatMap(other)),
    ...section('Jobs', jobs.flatMap(other)),
    ...(used.length > 0 ? ['', ...used.map((mark) => styled('dim', `${mark}: ${MARKS[mark]}`))] : []),
  ];
}

const routeOf = ({ path = [] }: Effect): string => JSON.stringify([path.slice(0, -1), path.at(-1)?.via]);

/** The last step is the thing itself, so only its job is said. */
function pathLines({ path = [] }: Effect, indent: string): Line[] {
  return path.slice(0, -1).map(({ node }, index) => {
    const job = path[index + 1]?.via;
    return styled(
      'dim',
      `${indent}${index === 0 ? 'from' : '   →'} ${titleOf(node)}${job ? `, read by ${job.name}` : ''}`,
    );
  });
}

function summaryOf({ reports, stalledReports, datasets, jobs, truncated }: Impact): string {
  const lines = reports.reduce((sum, { fields }) => sum + fields.length, 0);
  const others = `${count(datasets.length, reports.length > 0 ? 'other dataset' : 'dataset')} and ${count(jobs.length, 'job')}`;
  if (reports.length > 0)
    return `It reaches ${count(reports.length, 'report')}${lines > 0 ? ` (${count(lines, 'line')})` : ''}, ${others}.`;
  const none = truncated
    ? 'was found to be affected'
    : stalledReports.length > 0
      ? 'takes the values'
      : 'is affected';
  return datasets.length + jobs.length > 0 ? `No report ${none}. It reaches ${others}.` : `Nothing ${none}.`;
}
