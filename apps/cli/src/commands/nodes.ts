import type { Command } from 'commander';
import { describeName, type Name } from '#model';
import { withApi } from '../connect.js';
import { type AnswerNode, describeOwners, NODE_FIELDS, titleOf } from '../lineage-answer.js';
import {
  atOf,
  nodeCommand,
  type NodeOptions,
  refOf,
  storeCommand,
  withAt,
  withNameFilters,
} from '../options.js';
import {
  type Dates,
  describeMoment,
  describePeriod,
  type Line,
  type Moment,
  MOMENT_FIELDS,
  noteProposal,
  printResult,
  styled,
  table,
} from '../output.js';
import { list, listingEnd, PAGE_FIELDS, withLimit } from '../pages.js';

type Options = NodeOptions & { readonly limit: number };

interface Detailed extends AnswerNode {
  readonly at: Moment;
  readonly description: string | null;
  readonly retiredAt: string | null;
  readonly ancestors: readonly Name[];
  readonly observedOwners: readonly { name: string }[];
  readonly fields: readonly {
    name: string;
    type: string | null;
    node: Pick<AnswerNode, 'terms' | 'policies'>;
  }[];
  readonly disagreements: readonly { aspect: string; sides: readonly { model: string; value: string }[] }[];
}

interface Claim extends Dates {
  readonly subjectName: string | null;
  readonly summary: string;
  readonly origin: string;
  readonly sourceName: string;
  readonly writtenBy: { readonly number: string };
  readonly closedBy: { readonly number: string } | null;
}

const SEARCH = `query ($text: String!, $kind: NodeKind, $namespace: String, $at: At, $first: Int!, $after: String) {
  page: search(text: $text, kind: $kind, namespace: $namespace, at: $at, first: $first, after: $after) {
    ${PAGE_FIELDS} items { id kind namespace name type system }
  }
}`;

// Through `lineage`, which suggests a close match where `node` would only give null.
const SHOW = `query ($of: NodeRef!, $at: At) {
  lineage(of: $of, at: $at, direction: UPSTREAM, depth: 0) {
    nodes {
      ${MOMENT_FIELDS} ${NODE_FIELDS} description retiredAt ancestors { namespace name } observedOwners { name role } tags { key value }
      fields { name type description origins node { terms { id name } policies { policy { id name } } } }
      disagreements { aspect sides { model value } }
    }
  }
}`;

const HISTORY = `query ($of: NodeRef!, $at: At, $all: Boolean!, $first: Int!, $after: String) {
  page: history(of: $of, at: $at, includeSuperseded: $all, first: $first, after: $after) {
    ${PAGE_FIELDS}
    items {
      subjectName aspect summary origin sourceName validFrom validTo
      writtenBy { number at actor reason } closedBy { number at actor reason }
    }
  }
}`;

export function addNodeCommands(program: Command): void {
  withLimit(
    withAt(
      withNameFilters(
        storeCommand(program, 'search <text>', 'find datasets and jobs by a part of their name'),
      ),
    ),
  ).action((text: string, options: Options) =>
    withApi(options, 'reads', async (api) => {
      const variables = {
        text,
        kind: options.kind?.toUpperCase(),
        namespace: options.namespace,
        at: atOf(options),
      };
      const found = await list<AnswerNode>(api, SEARCH, variables, options.limit);
      noteProposal(options);
      printResult(options, found, () => [
        ...table(
          found.items.map(({ name, namespace, kind, type }) => [name, namespace, type ?? kind.toLowerCase()]),
        ),
        ...listingEnd(found, `No name holds "${text}".`),
      ]);
    }),
  );

  nodeCommand(program, 'show', "show a node's schema, owners, terms and policies").action(
    (name: string, options: Options) =>
      withApi(options, 'reads', async (api) => {
        const variables = { of: refOf(name, options), at: atOf(options) };
        const [node] = (await api.graphql<{ lineage: { nodes: [Detailed] } }>(SHOW, variables)).lineage.nodes;
        const calendar = await api.calendar();
        const retired =
          node.retiredAt && describePeriod({ validFrom: node.retiredAt, validTo: null }, calendar);
        printResult(options, node, () => [
          [styled('bold', titleOf(node)), ` ${describeMoment(node.at, calendar)}`],
          '',
          ...describeNode(node, retired),
        ]);
      }),
  );

  withLimit(nodeCommand(program, 'history', 'list what has been true of a node, the latest first'))
    .option('--all', 'also what was once on record and has been closed since')
    .action((name: string, options: Options & { all?: boolean }) =>
      withApi(options, 'reads', async (api) => {
        const variables = { of: refOf(name, options), at: atOf(options), all: options.all ?? false };
        const history = await list<Claim>(api, HISTORY, variables, options.limit);
        const calendar = await api.calendar();
        printResult(options, history, () => [
          `History of ${titleOf({ name, field: options.field ?? null })} ${describeMoment(history.at, calendar)}`,
          '',
          ...history.items.flatMap((claim) => describeClaim(claim, name, describePeriod(claim, calendar))),
          ...listingEnd(history, 'Nothing has been claimed of it.'),
        ]);
      }),
    );
}

function describeNode(node: Detailed, retired: string | null): Line[] {
  const facts: [string, string | null][] = [
    ['namespace', node.namespace],
    ['type', node.type ?? node.kind.toLowerCase()],
    ['system', node.system],
    ['description', node.description],
    ['aliases', node.aliases.map(describeName).join(', ')],
    ['runs under', node.ancestors.map(describeName).join(', under ')],
    ['origin', node.isOrigin ? 'data is captured here' : null],
    ['retired', retired],
    ['owners', describeOwners(node) || 'none'],
    ['named in events', node.observedOwners.map(({ name }) => name).join(', ')],
    ...node.terms.map(({ name, definition }): [string, string] => ['term', `${name}: ${definition}`]),
    ['policies', node.policies.map(({ policy }) => policy.name).join(', ')],
  ];
  const fields = node.fields.map(({ name, type, node: { terms, policies } }) => {
    const marks = [
      ...terms.map((term) => `term ${term.name}`),
      ...policies.map(({ policy }) => `policy ${policy.name}`),
    ];
    return [`  ${name}`, type ?? '', marks.join(' · ')];
  });
  return [
    ...table(facts.flatMap(([label, value]) => (value ? [[label, value]] : []))),
    ...(fields.length > 0 ? ['', styled('bold', 'Fields'), ...table(fields)] : []),
    ...node.disagreements.map(({ aspect, sides }) =>
      styled(
        'yellow',
        `Models differ on its ${aspect}: ${sides.map(({ model, value }) => `${model} says "${value}"`).join(', ')}.`,
      ),
    ),
  ];
}

function describeClaim(claim: Claim, name: string, period: string): Line[] {
  const { subjectName, summary, origin, sourceName, writtenBy, closedBy } = claim;
  const about = subjectName === null || subjectName === name ? '' : `${subjectName}: `;
  const closed = closedBy ? `, closed by commit ${closedBy.number}` : '';
  return [
    `${period.padEnd(26)}${about}${summary}`,
    styled(
      'dim',
      `${' '.repeat(26)}${origin.toLowerCase()}, from ${sourceName}, commit ${writtenBy.number}${closed}`,
    ),
  ];
}
