import { type Command, Option } from 'commander';
import { count, groupBy } from '#model';
import type { Calendar } from '#time';
import type { Api } from '../api.js';
import { withApi } from '../connect.js';
import {
  ATTESTATION,
  type Attestation,
  describeAttestation,
  describeDifference,
  PLACE,
  type Place,
} from '../governance-answer.js';
import { titleOf } from '../lineage-answer.js';
import { atOf, type NodeOptions, refOf, storeCommand, time, wholeNumber, withAt } from '../options.js';
import {
  describeMoment,
  type Line,
  type Moment,
  MOMENT_FIELDS,
  printResult,
  styled,
  table,
} from '../output.js';
import { list, PAGE_FIELDS } from '../pages.js';

const KINDS = {
  INCOMPLETE: 'Not all was checked',
  GAP: 'Gaps',
  BLIND_SPOT: 'Blind spots',
  CHECK_VIOLATED: 'Violated checks',
  UNOWNED: 'Without an owner',
  REVIEW_OVERDUE: 'Overdue reviews',
  ATTESTATION_STALE: 'Stale attestations',
  RENAMED: 'Renamed without its governance',
  RAN_AFTER_RETIREMENT: 'Ran after a retirement',
  DISAGREEMENT: 'Sources that disagree',
};

interface Finding {
  readonly kind: keyof typeof KINDS;
  readonly node: Place;
  readonly message: string;
  readonly blindSpot: string | null;
  readonly uncertain: boolean | null;
}

interface Share {
  readonly count: number;
  readonly total: number;
  readonly cannotTell: string | null;
}

interface Coverage extends Record<
  'traced' | 'tracedExactly' | 'owned' | 'defined' | 'attested' | 'upstreamOwned',
  Share
> {
  readonly at: Moment;
  readonly report: Place;
  readonly lookback: number;
  readonly origins: readonly (Share & { origin: string })[];
  readonly fields: readonly {
    node: Place;
    tracing: string;
    cannotTell: string | null;
    owned: boolean;
    defined: boolean;
    critical: boolean;
  }[];
  readonly attestation: Attestation | null;
  readonly findings: readonly Finding[];
}

type Options = NodeOptions & { readonly lookback?: number };

const FINDING = `kind node { ${PLACE} } message blindSpot policy { id } uncertain`;
const SHARES = ['traced', 'tracedExactly', 'owned', 'defined', 'attested', 'upstreamOwned'];
const COVERAGE = `query ($of: NodeRef!, $at: At, $lookback: Int) {
  coverage(of: $of, at: $at, lookback: $lookback) {
    ${MOMENT_FIELDS} report { ${PLACE} } lookback truncated
    ${SHARES.map((share) => `${share} { count total cannotTell }`).join(' ')} origins { origin count total cannotTell }
    fields { node { field } tracing cannotTell owned defined critical } attestation { ${ATTESTATION} } findings { ${FINDING} }
  }
}`;
const FINDINGS = `query ($at: At, $lookback: Int, $first: Int!, $after: String) {
  page: findings(at: $at, lookback: $lookback, first: $first, after: $after) { ${PAGE_FIELDS} items { ${FINDING} } }
}`;
const ATTEST = `mutation ($of: NodeRef!, $at: At, $lookback: Int, $reviewBy: Instant, $party: ID, $statement: String) {
  attest(of: $of, at: $at, lookback: $lookback, reviewBy: $reviewBy, party: $party, statement: $statement) { ${ATTESTATION} }
}`;

const asFlag = (kind: string): string => kind.toLowerCase().replaceAll('_', '-');

function reportCommand(program: Command, usage: string, description: string): Command {
  return withAt(storeCommand(program, usage, description))
    .option('--namespace <namespace>', 'needed where the name is not unique')
    .option(
      '--lookback <days>',
      "take in the edges that held within these days (default: the report's period and a week)",
      wholeNumber(0, 36_500),
    );
}

async function coverageOf(api: Api, name: string, options: Options): Promise<Coverage> {
  const variables = {
    of: refOf(name, { ...options, kind: 'dataset' }),
    at: atOf(options),
    lookback: options.lookback,
  };
  return (await api.graphql<{ coverage: Coverage }>(COVERAGE, variables)).coverage;
}

export function addCoverageCommands(program: Command): void {
  reportCommand(
    program,
    'coverage <report>',
    'show how much of a report is traced, owned, defined and attested',
  ).action((name: string, options: Options) =>
    withApi(options, 'reads', async (api) => {
      const coverage = await coverageOf(api, name, options);
      const calendar = await api.calendar();
      printResult(options, coverage, () => describeCoverage(coverage, calendar));
    }),
  );

  reportCommand(
    program,
    'check [report]',
    'list the findings of a report, or of all, and exit 1 if there are any',
  )
    .addOption(
      new Option('--ignore <kinds...>', 'kinds of finding to leave out').choices(
        Object.keys(KINDS)
          .filter((kind) => kind !== 'INCOMPLETE')
          .map(asFlag),
      ),
    )
    .action((name: string | undefined, options: Options & { ignore?: string[] }) =>
      withApi(options, 'reads', async (api) => {
        const { at, items } =
          name === undefined
            ? await list<Finding>(api, FINDINGS, { at: atOf(options), lookback: options.lookback }, Infinity)
            : await coverageOf(api, name, options).then((coverage) => ({
                at: coverage.at,
                items: coverage.findings,
              }));
        const findings = items.filter(({ kind }) => !options.ignore?.includes(asFlag(kind)));
        const ignored = items.length - findings.length;
        const calendar = await api.calendar();
        printResult(options, { at, findings, ignored }, () => [
          `Checked ${name ?? 'all reports and policies'} ${describeMoment(at, calendar)}`,
          ...describeFindings(findings),
          ...(ignored > 0 ? [`${count(ignored, 'finding')} ignored.`] : []),
        ]);
        if (findings.length > 0) process.exitCode = 1;
      }),
    );

  reportCommand(program, 'attest <report>', "vouch, as its owner, for a report's lineage at a moment")
    .option('--review-by <date>', 'the last day before it is overdue (default: 365 days on)', time)
    .option('--party <id>', 'which owner, if you belong to several')
    .option('--statement <text>', 'your own words, for the record')
    .action((name: string, options: Options & Partial<Record<'reviewBy' | 'party' | 'statement', string>>) =>
      withApi(options, 'reads', async (api) => {
        const { lookback, reviewBy, party, statement } = options;
        const variables = {
          of: refOf(name, { ...options, kind: 'dataset' }),
          at: atOf(options),
          lookback,
          reviewBy,
          party,
          statement,
        };
        const { attest } = await api.graphql<{ attest: Attestation }>(ATTEST, variables);
        const calendar = await api.calendar();
        printResult(options, attest, () => [
          `Commit ${attest.recordedBy?.number ?? ''}: ${describeAttestation(attest, calendar)}`,
        ]);
      }),
    );
}

/** Rounded down, so that only the whole is 100%. */
function shareRow(label: string, share: Share): string[] {
  const percent = share.total > 0 ? `${Math.floor((100 * share.count) / share.total)}%` : '';
  return [
    `  ${label}`,
    `${share.count} of ${share.total}`,
    share.cannotTell === null ? percent : 'cannot tell',
  ];
}

const CHANGES_SHOWN = 10;

function describeCoverage(coverage: Coverage, calendar: Calendar): Line[] {
  const { at, report, fields, attestation } = coverage;
  const shares = table([
    shareRow('traced to a declared origin', coverage.traced),
    shareRow('  field by field all the way', coverage.tracedExactly),
    shareRow('owned', coverage.owned),
    shareRow('defined', coverage.defined),
    shareRow('attested', coverage.attested),
    ...coverage.origins.map((share) => shareRow(`edges ${share.origin.toLowerCase()}`, share)),
    shareRow('datasets and jobs owned', coverage.upstreamOwned),
  ]);
  const lacking = fields.flatMap(({ node, tracing, cannotTell, owned, defined, critical }) => {
    const lacks = [
      tracing === 'UNTRACED' ? 'not traced' : tracing === 'COARSE' ? 'traced coarsely' : [],
      owned ? [] : 'no owner',
      defined ? [] : 'no approved term',
      cannotTell === null ? [] : `cannot tell whether it is traced. ${cannotTell}`,
    ].flat();
    return lacks.length > 0
      ? [[`  ${node.field ?? ''}${critical ? ' (critical)' : ''}`, lacks.join(', ')]]
      : [];
  });
  const changes = attestation?.changes ?? [];
  return [
    [
      styled('bold', report.name),
      ` ${describeMoment(at, calendar)}, looking back ${count(coverage.lookback, 'day')}`,
    ],
    ...['', styled('bold', 'Fields'), ...shares.slice(0, 5)],
    ...['', styled('bold', 'Upstream'), ...shares.slice(5)],
    ...(lacking.length > 0 ? ['', styled('bold', 'Fields that fall short'), ...table(lacking)] : []),
    '',
    attestation ? describeAttestation(attestation, calendar) : 'Not attested.',
    ...(changes.length > 0 ? [styled('yellow', 'Changed since:')] : []),
    ...changes.slice(0, CHANGES_SHOWN).flatMap((change) => describeDifference(change)),
    ...(changes.length > CHANGES_SHOWN ? [`  and ${changes.length - CHANGES_SHOWN} more`] : []),
    ...describeFindings(coverage.findings),
  ];
}

function describeFindings(findings: readonly Finding[]): Line[] {
  return [
    ...[...groupBy(findings, ({ kind }) => kind)].flatMap(([kind, some]): Line[] => [
      '',
      styled('bold', KINDS[kind]),
      ...some.flatMap(({ node, message, uncertain }): Line[] => [
        [
          `  ${titleOf(node)}`,
          styled('dim', `  ${node.namespace}`),
          styled('yellow', uncertain ? '  uncertain' : ''),
        ],
        `    ${message}`,
      ]),
    ]),
    ...(findings.some(({ blindSpot }) => blindSpot)
      ? ['', styled('dim', 'To accept one that has an id: varve accept NAME ID --by PERSON --reason TEXT')]
      : []),
    '',
    findings.length > 0
      ? styled('yellow', `${count(findings.length, 'finding')}.`)
      : styled('green', 'No findings.'),
  ];
}
