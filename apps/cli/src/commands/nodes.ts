import type { Command } from 'commander';

import { withApi } from '../connect.js';
import { type AnswerNode, titleOf } from '../lineage-answer.js';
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
  noteProposal,
  printResult,
  styled,
  table,
} from '../output.js';
import { list, listingEnd, PAGE_FIELDS, withLimit } from '../pages.js';

type Options = NodeOptions & { readonly limit: number };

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
