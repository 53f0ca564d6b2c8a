import type { Command } from 'commander';
import { describeName, type Name } from '#model';
import type { Calendar } from '#time';
import { withApi } from '../connect.js';
import * as governance from '../governance-answer.js';
import type { AppliedPolicy, Ownership, Recorded } from '../governance-answer.js';
import { type AnswerNode, describePolicy, NODE_FIELDS, titleOf } from '../lineage-answer.js';
import { atOf, nodeCommand, type NodeOptions, refOf } from '../options.js';
import {
  describeMoment,
  describePeriod,
  type Line,
  type Moment,
  MOMENT_FIELDS,
  printResult,
  styled,
  table,
} from '../output.js';

interface Detailed extends Omit<AnswerNode, 'owners' | 'policies'> {
  readonly at: Moment;
  readonly description: string | null;
  readonly retiredAt: string | null;
  readonly critical: boolean;
  readonly ancestors: readonly Name[];
  readonly owners: readonly Ownership[];
  readonly observedOwners: readonly { name: string }[];
  readonly policies: readonly AppliedPolicy[];
  readonly exceptions: readonly (Recorded & { policy: { name: string }; reason: string; inForce: boolean })[];
  readonly controls: readonly {
    performer: { name: string };
    frequency: string;
    description: string;
    evidence: string | null;
  }[];
  readonly fields: readonly {
    name: string;
    type: string | null;
    node: Pick<AnswerNode, 'terms' | 'policies'> & { critical: boolean };
  }[];
  readonly disagreements: readonly { aspect: string; sides: readonly { model: string; value: string }[] }[];
}

// Through `lineage`, which suggests a close match where `node` would only give null.
const SHOW = `query ($of: NodeRef!, $at: At) {
  lineage(of: $of, at: $at, direction: UPSTREAM, depth: 0) {
    nodes {
      ${MOMENT_FIELDS} ${NODE_FIELDS} description retiredAt critical ancestors { namespace name } tags { key value }
      owners { ${governance.OWNERSHIP} } observedOwners { name role parties { id } }
      policies { ${governance.APPLIED_POLICY} } exceptions { policy { id name } reason inForce ${governance.RECORDED_BY} }
      controls { performer { id name } frequency description evidence }
      fields { name type description origins node { critical terms { id name } policies { policy { id name } uncertain } } }
      disagreements { aspect sides { model value } }
    }
  }
}`;

export function addShow(program: Command): void {
  nodeCommand(
    program,
    'show',
    "show a node's schema, owners, terms, controls, and policies with their paths",
  ).action((name: string, options: NodeOptions) =>
    withApi(options, 'reads', async (api) => {
      const variables = { of: refOf(name, options), at: atOf(options) };
      const [node] = (await api.graphql<{ lineage: { nodes: [Detailed] } }>(SHOW, variables)).lineage.nodes;
      const calendar = await api.calendar();
      printResult(options, node, () => [
        [styled('bold', titleOf(node)), ` ${describeMoment(node.at, calendar)}`],
        '',
        ...describeFacts(node, calendar),
        ...section('Policies', describePolicies(node)),
        ...section('Fields', describeFields(node)),
        ...node.disagreements.map(({ aspect, sides }) =>
          styled(
            'yellow',
            `Models differ on its ${aspect}: ${sides.map(({ model, value }) => `${model} says "${value}"`).join(', ')}.`,
          ),
        ),
      ]);
    }),
  );
}

const section = (title: string, lines: readonly Line[]): Line[] =>
  lines.length > 0 ? ['', styled('bold', title), ...lines] : [];

function describeFacts(node: Detailed, calendar: Calendar): Line[] {
  const facts: (string | null)[][] = [
    ['namespace', node.namespace],
    ['type', node.type ?? node.kind.toLowerCase()],
    ['system', node.system],
    ['description', node.description],
    ['aliases', node.aliases.map(describeName).join(', ')],
    ['runs under', node.ancestors.map(describeName).join(', under ')],
    ['origin', node.isOrigin ? 'data is captured here' : null],
    ['critical', node.critical ? 'a critical data element' : null],
    ['dropped', node.droppedAt && describePeriod({ validFrom: node.droppedAt, validTo: null }, calendar)],
    ['retired', node.retiredAt && describePeriod({ validFrom: node.retiredAt, validTo: null }, calendar)],
    ...(node.owners.length > 0 ? node.owners.map(governance.describeOwnership) : [['owners', 'none']]),
    ['named in events', node.observedOwners.map(({ name }) => name).join(', ')],
    ...node.terms.map(({ name, definition }) => ['term', `${name}: ${definition}`]),
    ...node.controls.flatMap(({ performer, frequency, description, evidence }) => [
      ['control', description],
      ['  performed', `${frequency}, by ${performer.name}`],
      ['  evidence', evidence],
    ]),
  ];
  return table(facts.flatMap(([label, value]) => (label && value ? [[label, value]] : [])));
}

function describePolicies({ policies, exceptions }: Detailed): Line[] {
  return [
    ...policies.flatMap((applied): Line[] => [
      [`  ${applied.policy.name}`, styled('yellow', applied.uncertain ? '  uncertain' : '')],
      ...governance.describeWay(applied, '    '),
    ]),
    ...exceptions.map((exception): Line => [
      `  Exception to ${exception.policy.name}: ${exception.reason}`,
      styled('dim', ` (${governance.describeRecord(exception)})`),
      styled(
        'yellow',
        exception.inForce ? '' : '  suspended: an event has given the node another name since',
      ),
    ]),
  ];
}

function describeFields({ fields }: Detailed): Line[] {
  return table(
    fields.map(({ name, type, node: { critical, terms, policies } }) => {
      const marks = [
        critical ? 'critical' : [],
        terms.map((term) => `term ${term.name}`),
        policies.map(describePolicy),
      ];
      return [`  ${name}`, type ?? '', marks.flat().join(' · ')];
    }),
  );
}
