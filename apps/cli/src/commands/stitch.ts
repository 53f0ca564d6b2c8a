import type { Command } from 'commander';
import { describeName, type Name } from '#model';
import { withApi } from '../connect.js';
import { atOf, type AtOptions, storeCommand, type StoreOptions, withAt } from '../options.js';
import { describeMoment, type Line, type Moment, MOMENT_FIELDS, printResult, styled } from '../output.js';
import { fixLines, type Match, MATCH_FIELDS } from '../suggestions.js';

interface Stitching {
  readonly at: Moment;
  readonly matches: readonly Match[];
  readonly feeds: readonly Match[];
  readonly disagreements: readonly {
    job: Name;
    sides: readonly { origin: string; source: string; inputs: readonly Name[] }[];
  }[];
}

const STITCH = `query ($at: At) {
  stitch(at: $at) {
    ${MOMENT_FIELDS}
    matches { ${MATCH_FIELDS} }
    feeds { ${MATCH_FIELDS} }
    disagreements { job { namespace name } sides { origin source inputs { namespace name } } }
  }
}`;

export function addStitch(program: Command): void {
  withAt(
    storeCommand(
      program,
      'stitch',
      'list datasets that may be one or feed each other, and jobs whose sources disagree on their inputs',
    ),
  ).action((options: StoreOptions & AtOptions) =>
    withApi(options, 'reads', async (api) => {
      const { stitch } = await api.graphql<{ stitch: Stitching }>(STITCH, { at: atOf(options) });
      const calendar = await api.calendar();
      printResult(options, stitch, () => [
        `Stitching ${describeMoment(stitch.at, calendar)}`,
        '',
        ...describe(stitch),
      ]);
    }),
  );
}

function describeMatch(match: Match, fromLabel: string, toLabel: string): Line[] {
  return [
    `  ${match.score.toFixed(2)}  ${fromLabel} ${describeName(match.from)}`,
    `        ${toLabel.padEnd(fromLabel.length)} ${describeName(match.to)}`,
    ...[match.reasons.join('; '), ...fixLines(match)].map((line) => styled('dim', `        ${line}`)),
  ];
}

function describe({ matches, feeds, disagreements }: Stitching): Line[] {
  return [
    styled('bold', matches.length > 0 ? 'Likely the same dataset' : 'No likely matches.'),
    ...matches.flatMap((match) => describeMatch(match, 'written as', 'read as')),
    '',
    ...(feeds.length > 0
      ? [
          styled('bold', 'Likely a missing edge'),
          ...feeds.flatMap((match) => describeMatch(match, 'from', 'to')),
          '',
        ]
      : []),
    styled(
      'bold',
      disagreements.length > 0 ? 'Sources disagree on inputs' : 'No sources disagree on inputs.',
    ),
    ...disagreements.flatMap(({ job, sides }) => [
      `  ${describeName(job)}`,
      ...sides.map(({ origin, source, inputs }) => {
        const by = origin === 'MODELED' ? `the model ${source}` : origin.toLowerCase();
        return `    ${by}: ${inputs.map(describeName).join(', ')}`;
      }),
    ]),
  ];
}
