import { Args, ArgsType, Context, Field, Mutation, Query, Resolver } from '@nestjs/graphql';
import { IsOptional, Length } from 'class-validator';
import { submitScan } from '#importing';
import { exportModel, listModels, type ModelSummary, parseModel, parseScan } from '#modeling';
import { type ModelResult, Review } from '#review';
import { Allow, READERS } from './allow.js';
import { AtArgs, PageArgs } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { ModelFormatEnum } from './enums.js';
import { asModelData, ModelEditInput } from './model.inputs.js';
import { ModelPageType } from './model.types.js';
import { openPage, type Page, pageOf } from './paging.js';
import { ModelResultType } from './review/proposal.types.js';

@ArgsType()
export class WriteArgs {
  @Field({ defaultValue: false, description: 'Shows what would change, and writes nothing.' })
  dryRun!: boolean;

  @Field({ defaultValue: false, description: 'Allows wiping recorded claims from their very start.' })
  correct!: boolean;

  @Field({
    defaultValue: false,
    description: 'For an administrator: commits at once, and the commit says so.',
  })
  bypassReview!: boolean;
}

@ArgsType()
class ApplyArgs extends WriteArgs {
  @Field({ description: 'The text of a model file, YAML or JSON.' })
  source!: string;

  @Field(() => String, { nullable: true, description: "In place of the file's own." })
  @IsOptional()
  @Length(1, 10_000)
  reason?: string | null;
}

@ArgsType()
class ScanArgs extends WriteArgs {
  @Field({ description: 'What `varve scan` makes of the source, as JSON: a model and its citations.' })
  scan!: string;

  @Field({ defaultValue: false, description: 'Allows ending more than half of the last scan of that name.' })
  confirmRemoval!: boolean;
}

@ArgsType()
class EditArgs extends WriteArgs {
  @Field(() => ModelEditInput)
  edit!: ModelEditInput;
}

@ArgsType()
class ExportArgs extends AtArgs {
  @Field()
  @Length(1, 200)
  model!: string;

  @Field(() => ModelFormatEnum, { defaultValue: 'YAML' })
  format!: 'YAML' | 'JSON';
}

@Resolver()
export class ModelResolver {
  constructor(private readonly review: Review) {}

  @Allow('MODELER')
  @Mutation(() => ModelResultType, {
    description:
      "Replaces a model's claims from the file's validFrom on. Under review it makes or replaces the author's proposal.",
  })
  applyModel(
    @Args() { source, ...options }: ApplyArgs,
    @Context() context: RequestContext,
  ): Promise<ModelResult> {
    return this.review.apply(context.principal, parseModel(source), { ...options, route: 'FILES' });
  }

  @Allow('MODELER')
  @Mutation(() => ModelResultType, {
    description:
      "Changes parts of a model that is kept in the app, or starts one. Under review it adds to the author's proposal.",
  })
  editModel(
    @Args() { edit, ...options }: EditArgs,
    @Context() context: RequestContext,
  ): Promise<ModelResult> {
    return this.review.apply(context.principal, { data: asModelData(edit) }, { ...options, route: 'APP' });
  }

  @Allow('MODELER')
  @Mutation(() => ModelResultType, {
    description:
      "Replaces a scan's claims from its validFrom on. Under review it makes or replaces the author's proposal.",
  })
  applyScan(
    @Args() { scan, ...options }: ScanArgs,
    @Context() context: RequestContext,
  ): Promise<ModelResult> {
    return submitScan(this.review, context.principal, parseScan(scan), options);
  }

  @Allow(...READERS)
  @Query(() => ModelPageType)
  async models(@Args() args: PageArgs, @Context() context: RequestContext): Promise<Page<ModelSummary>> {
    const { view, after } = await openPage(context, args);
    const models = await listModels(view.snapshot);
    const end = (after?.[1] ?? 0) + args.first;
    return pageOf(view, models.slice(end - args.first, end), models.length > end, () => [0, end]);
  }

  @Allow(...READERS)
  @Query(() => String, {
    description:
      "A model as one file, as known at that moment's commit: its whole history or, with `asOf`, what held then.",
  })
  async modelFile(
    @Args() { model, format, at }: ExportArgs,
    @Context() context: RequestContext,
  ): Promise<string> {
    const view = await context.view(at);
    return exportModel(
      view.snapshot,
      model,
      format,
      context.calendarOf(view),
      at?.asOf == null ? null : view.asOf,
    );
  }
}
