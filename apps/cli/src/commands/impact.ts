import { type Command, Option } from 'commander';
import { count } from '#model';
import { withApi } from '../connect.js';
import { describeImpact, type Impact, IMPACT_FIELDS } from '../impact-answer.js';
import {
  atOf,
  encodingOption,
  type NodeOptions,
  refOf,
  storeCommand,
  wholeNumber,
  withAt,
  withNameFilters,
} from '../options.js';
import { note, printResult } from '../output.js';
import { inFile, readSource } from './apply.js';

interface Options extends NodeOptions {
  readonly drop?: boolean;
  readonly rename?: string;
  readonly retype?: string;
  readonly retire?: boolean;
  readonly model?: string;
  readonly encoding?: string;
  readonly lookback?: number;
  readonly failOn?: 'report' | 'critical' | 'any';
}

const IMPACT = `query ($of: NodeRef!, $at: At, $lookback: Int) { impact(of: $of, at: $at, lookback: $lookback) { ${IMPACT_FIELDS} } }`;
const WHAT_IF = `query ($change: WhatIfChange!, $at: At, $lookback: Int) {
  impact: whatIf(change: $change, at: $at, lookback: $lookback) { ${IMPACT_FIELDS} }
}`;

const CHANGES = ['drop', 'rename', 'retype', 'retire', 'model'] as const;

export function addImpact(program: Command): void {
  const command = storeCommand(
    program,
    'impact [name]',
    'show what depends on a dataset, field or job, or what a change would break',
  );
  const change = (flags: string, description: string): Option => {
    const option = new Option(flags, description).helpGroup('What if:');
    return option.conflicts(CHANGES.filter((other) => other !== option.attributeName()));
  };
  withAt(withNameFilters(command).option('--field <field>', 'one field of the dataset'))
    .option(
      '--lookback <days>',
      'count the edges that held within this many days (default: 100)',
      wholeNumber(0, 36_500),
    )
    .addOption(
      new Option(
        '--fail-on <what>',
        'exit 1 if such a thing is affected, or the answer is incomplete',
      ).choices(['report', 'critical', 'any']),
    )
    .addOption(change('--drop', 'the field is dropped'))
    .addOption(change('--rename <name>', 'the field is renamed'))
    .addOption(change('--retype <type>', 'the field gets this type'))
    .addOption(change('--retire', 'the job or dataset is retired').conflicts('field'))
    .addOption(change('--model <file>', 'this model file is applied; give no name'))
    .addOption(encodingOption('a model file').helpGroup('What if:'))
    .addHelpText('after', '\nWith --proposal and no name, it shows what merging that proposal would do.')
    .action(async (name: string | undefined, options: Options) => {
      const misuse = misuseOf(name, options);
      if (misuse) command.error(`error: ${misuse}`);
      const { query, variables } = await questionOf(name, options);
      await withApi(options, 'reads', async (api) => {
        const { impact } = await api
          .graphql<{ impact: Impact }>(query, { at: atOf(options), lookback: options.lookback, ...variables })
          .catch((error: unknown) => {
            throw inFile(options.model ?? '', error);
          });
        const calendar = await api.calendar();
        printResult(options, impact, () => describeImpact(impact, calendar));
        const failure = options.failOn && failureOf(impact, options.failOn);
        if (!failure) return;
        note(`Failed: ${failure}.`);
        process.exitCode = 1;
      });
    });
}

function misuseOf(name: string | undefined, options: Options): string | null {
  const given = (keys: readonly (keyof Options)[]): string | undefined =>
    keys.find((key) => options[key] !== undefined);
  if (name !== undefined) {
    if (options.model !== undefined) return '--model takes no name';
    const change = given(['drop', 'rename', 'retype']);
    return change && options.field === undefined ? `--${change} needs --field` : null;
  }
  const stray = given(['field', 'namespace', 'kind', 'drop', 'rename', 'retype', 'retire']);
  if (stray) return `--${stray} needs a name`;
  return given(['model', 'proposal']) ? null : 'give a name, --model or --proposal';
}

async function questionOf(
  name: string | undefined,
  options: Options,
): Promise<{ query: string; variables: object }> {
  const whatIf = (change: object, rest: object = {}): { query: string; variables: object } => ({
    query: WHAT_IF,
    variables: { change, ...rest },
  });
  if (options.model !== undefined) return whatIf({ model: await readSource(options.model, options) });
  if (name === undefined)
    return whatIf({ proposal: String(options.proposal) }, { at: atOf({ ...options, proposal: undefined }) });
  const of = refOf(name, options);
  if (options.drop) return whatIf({ drop: of });
  if (options.retire) return whatIf({ retire: of });
  if (options.rename !== undefined) return whatIf({ rename: { of, to: options.rename } });
  if (options.retype !== undefined) return whatIf({ retype: { of, to: options.retype } });
  return { query: IMPACT, variables: { of } };
}

function failureOf(
  { reports, stalledReports, datasets, jobs, truncated }: Impact,
  failOn: NonNullable<Options['failOn']>,
): string | null {
  const all = [...reports, ...datasets, ...jobs];
  const { length } = {
    report: reports,
    any: all,
    critical: all.filter(({ criticality }) => criticality === 'CRITICAL'),
  }[failOn];
  const noun = { report: 'report', any: 'node', critical: 'critical node' }[failOn];
  if (length > 0) return `${count(length, noun)} ${length === 1 ? 'is' : 'are'} affected`;
  if (failOn === 'report' && stalledReports.length > 0)
    return `${count(stalledReports.length, 'report')} may stall`;
  return truncated ? 'the answer is incomplete, so it cannot show that nothing is affected' : null;
}
