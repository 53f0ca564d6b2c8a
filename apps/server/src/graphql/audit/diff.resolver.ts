import { Args, ArgsType, Context, Field, Int, Query, Resolver } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { IsOptional, Max, MaxLength, Min, ValidateNested } from 'class-validator';
import { diffOf } from '#audit';
import { ChangeReader } from '#ledger';
import { findNode, requireNode } from '#lineage';
import { VarveError } from '#model';
import { BEGINNING, DAY } from '#time';
import { Allow, READERS } from '../allow.js';
import { AtInput, MAX_PAGE, NodeRefInput, PageArgs } from '../common.inputs.js';
import type { RequestContext } from '../context.js';
import { Lookback } from '../governance/args.js';
import { CategoryEnum } from '../governance/coverage.types.js';
import { momentOf, openPage, type Page, pageAt, pageOf } from '../paging.js';
import { costly } from '../slices.js';
import { BackdatingPageType, DiffType } from './types.js';

@ArgsType()
class DiffArgs {
  @Field(() => AtInput) @ValidateNested() @Type(() => AtInput) from!: AtInput;

  @Field(() => AtInput, { nullable: true, description: 'By default now.' })
  @IsOptional()
  @ValidateNested()
  @Type(() => AtInput)
  to?: AtInput | null;

  @Field(() => NodeRefInput, {
    nullable: true,
    description: "Only this dataset's or job's upstream. By default the whole model.",
  })
  @IsOptional()
  @ValidateNested()
  @Type(() => NodeRefInput)
  of?: NodeRefInput | null;

  @Lookback() lookback!: number;
  @Field(() => [CategoryEnum], { nullable: true, description: 'By default all.' }) categories?:
    string[] | null;
  @Field(() => Int, { defaultValue: 200, description: `At most ${MAX_PAGE}.` })
  @Min(1)
  @Max(MAX_PAGE)
  first!: number;

  @Field(() => String, {
    nullable: true,
    description: "The page before's nextCursor, which also fixes both moments.",
  })
  @IsOptional()
  @MaxLength(500)
  after?: string | null;
}

@ArgsType()
class BackdatedArgs extends PageArgs {
  @Field(() => Int, { defaultValue: 1, description: 'Only those that reach back further than this.' })
  @Min(0)
  @Max(36_500)
  days!: number;

  @Field({ defaultValue: true, description: 'Also late events that changed a claim.' })
  includeIntake!: boolean;
}

@Resolver()
export class DiffResolver {
  @Allow(...READERS)
  @Query(() => DiffType, { description: 'What is not the same at two moments, and why.', ...costly(500) })
  async diff(@Args() args: DiffArgs, @Context() context: RequestContext): Promise<DiffType> {
    const { of, lookback, categories, first } = args;
    if (of?.field != null)
      throw new VarveError(
        'BAD_USER_INPUT',
        "Compare the field's dataset: its rules are among the differences.",
      );
    if (!of && lookback > 0)
      throw new VarveError('BAD_USER_INPUT', "A lookback goes with one node's upstream only.");
    // A cursor is one for each moment.
    const [fromCursor, toCursor = ''] = args.after?.split('.') ?? [];
    const { view: from, after } = await openPage(context, { first, at: args.from, after: fromCursor });
    const { view: to } = await openPage(context, { first, at: args.to, after: after && toCursor });
    const node = of ? ((await findNode(from, of)) ?? (await requireNode(to, of))) : null;
    const { differences, truncated, cannotTell } = await diffOf(
      from,
      to,
      { of: node, lookback },
      context.sourcesOf(to),
    );
    const wanted = differences.filter(({ category }) => categories?.includes(category) ?? true);
    const end = (after?.[1] ?? 0) + first;
    const nextCursor =
      end < wanted.length ? [from, to].map((view) => pageAt(view, [], [0, end]).nextCursor).join('.') : null;
    return {
      from: momentOf(from),
      to: momentOf(to),
      items: wanted.slice(end - first, end),
      total: wanted.length,
      truncated,
      cannotTell,
      nextCursor,
    };
  }

  @Allow(...READERS)
  @Query(() => BackdatingPageType, {
    description: 'The commits that changed the past, newest first.',
    ...costly(100),
  })
  async backdatedCommits(
    @Args() args: BackdatedArgs,
    @Context() context: RequestContext,
  ): Promise<Page<object>> {
    const { view, after } = await openPage(context, args);
    const { commit, session } = view.snapshot;
    const found = await new ChangeReader(session.sql).backdated(
      after ? after[1] - 1 : commit,
      args.days * DAY,
      args.includeIntake,
      args.first + 1,
    );
    const items = found.slice(0, args.first).map(async ({ commit: number, reachesBackTo }) => ({
      commit: await context.commits.load(number),
      reachesBackTo: reachesBackTo === BEGINNING ? null : reachesBackTo,
    }));
    return pageOf(view, await Promise.all(items), found.length > args.first, (last) => [
      0,
      last.commit.number,
    ]);
  }
}
