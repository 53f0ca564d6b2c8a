import { Args, Context, Int, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Importer, type ImportResult } from '#importing';
import { groupBy, VarveError } from '#model';
import { DATE_ORDERS, HEADINGS, type ReadRow, ROLES_OF, type SheetFile, writeProfile } from '#sheets';
import { Allow } from '../allow.js';
import type { RequestContext } from '../context.js';
import { JsonScalar, readInstant } from '../scalars.js';
import { FirstArgs, ImportArgs, RowArgs } from './import.args.js';
import { FlowChangeType, ImportResultType, RowCountsType, RowType, TabType } from './import.types.js';

@Resolver(() => ImportResultType)
export class ImportResolver {
  constructor(private readonly importer: Importer) {}

  @Allow('MODELER')
  @Mutation(() => ImportResultType, {
    description:
      "Replaces a model's claims with what spreadsheets say. Under review it makes or replaces the author's proposal. Check `refusals`: only a file or profile that cannot be opened is an error.",
  })
  importSheets(
    @Args() args: ImportArgs,
    @Context() { principal, calendar }: RequestContext,
  ): Promise<ImportResult> {
    const { files, validFrom, dateOrder, ...options } = args;
    return this.importer.import(principal, {
      ...options,
      files: files.map(decoded),
      validFrom: readInstant('validFrom', validFrom, (text) => calendar.start(text)),
      dateOrder: DATE_ORDERS.find((order) => order.toUpperCase() === dateOrder),
    });
  }

  @ResolveField(() => RowCountsType)
  counts(@Parent() { rows }: ImportResult): RowCountsType {
    return countsOf(rows);
  }

  @ResolveField(() => [TabType])
  tabs(@Parent() { tabs, rows }: ImportResult): TabType[] {
    const byTab = groupBy(rows, ({ tab }) => tab);
    return tabs.map((tab, index) => ({
      ...tab,
      roles: ROLES_OF[tab.kind ?? 'mappings'].map((role) => ({ role, label: HEADINGS[role] })),
      counts: countsOf(byTab.get(index) ?? []),
    }));
  }

  @ResolveField(() => [RowType], { description: 'In the order of the files.' })
  rows(@Parent() { tabs, rows }: ImportResult, @Args() { first, outcomes, remarked }: RowArgs): RowType[] {
    const isRemarked = ({ tab, reason }: ReadRow): boolean =>
      reason !== undefined && tabs[tab]?.skipped === null && tabs[tab].problems.length === 0;
    return rows
      .filter((row) => (outcomes?.includes(row.outcome) ?? true) && (!remarked || isRemarked(row)))
      .slice(0, first)
      .map(({ tab, row, outcome, reason = null }) => ({
        file: tabs[tab]?.file ?? '',
        tab: tabs[tab]?.name ?? null,
        row,
        outcome,
        reason,
      }));
  }

  @ResolveField(() => String, {
    description: 'The profile in effect, with every column spelled out, as YAML to save.',
  })
  profile(@Parent() { profile }: ImportResult): string {
    return writeProfile(profile);
  }

  @ResolveField(() => JsonScalar, {
    description: 'The same as data. Its `tabs` are in the order of `tabs` here.',
  })
  profileData(@Parent() { profile }: ImportResult): object {
    return profile;
  }

  @ResolveField(() => [String], { description: 'With their rows. They take the place of those in `result`.' })
  warnings(@Parent() { warnings = [] }: ImportResult): readonly string[] {
    return warnings;
  }

  @ResolveField(() => [FlowChangeType], { description: 'Of the flows in `result`, just what differs.' })
  flowChanges(@Parent() result: ImportResult, @Args() { first }: FirstArgs): FlowChangeType[] {
    return result.flowChanges().slice(0, first);
  }

  @ResolveField(() => Int)
  flowChangeCount(@Parent() result: ImportResult): number {
    return result.flowChanges().length;
  }
}

function decoded({ name, content, encoding }: ImportArgs['files'][number]): SheetFile {
  // Node's decoder passes over what is not base64, and would read a file that nobody sent.
  if (/[^\w+/=\s-]/.test(content))
    throw new VarveError('BAD_USER_INPUT', `The content of ${name} is not base64.`);
  return { name, bytes: Buffer.from(content, 'base64'), encoding };
}

function countsOf(rows: readonly ReadRow[]): RowCountsType {
  const of = (wanted: ReadRow['outcome']): number => rows.filter(({ outcome }) => outcome === wanted).length;
  return { taken: of('TAKEN'), skipped: of('SKIPPED'), refused: of('REFUSED') };
}
