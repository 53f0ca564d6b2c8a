import type { Command } from 'commander';
import { describeName, type Name } from '#model';
import { withApi } from '../connect.js';
import { atOf, type AtOptions, storeCommand, type StoreOptions, withAt } from '../options.js';
import { describeMoment, type Line, type Moment, MOMENT_FIELDS, printResult, styled } from '../output.js';

interface Stitching {
  readonly at: Moment;
  readonly matches: readonly { from: Name; to: Name; score: number; reasons: readonly string[] }[];
  readonly disagreements: readonly {
    job: Name;
    sides: readonly { origin: string; source: string; inputs: readonly Name[] }[];
  }[];
}

const STITCH = `query ($at: At) {
  stitch(at: $at) {
    ${MOMENT_FIELDS}
    matches { from { namespace name } to { namespace name } score reasons }
    disagreements { job { namespace name } sides { origin source inputs { namespace name } } }
  }
}`;

export function addStitch(program: Command): void {
  withAt(
    storeCommand(
      program,
      'stitch',
      'list datasets that may be one, and jobs whose sources disagree on their inputs',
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

function describe({ matches, disagreements }: Stitching): Line[] {
  return [
    styled(
      'bold',
      matches.length > 0
        ? 'Likely the same dataset; join a pair with sameAs, or a naming rule'
        : 'No likely matches.',
    ),
    ...matches.flatMap(({ from, to, score, reasons }) => [
      `  ${score.toFixed(2)}  written as ${describeName(from)}`,
      `        read as    ${describeName(to)}`,
      styled('dim', `        ${reasons.join('; ')}`),
    ]),
    '',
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
