import { Args, ArgsType, Context, Field, ObjectType, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { IsOptional, ValidateNested } from 'class-validator';
import { type EdgeEvidence, evidenceOf, requireNode } from '#lineage';
import { VarveError } from '#model';
import { type RunRecord, runsOfEdge } from '#runs';
import { Allow, READERS } from './allow.js';
import { CITATIONS, CitationType, toCitationTypes } from './citation.types.js';
import { AtArgs, NodeRefInput } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { Lookback } from './governance/args.js';
import { ClaimType } from './ledger.types.js';
import { EdgeType, toEdgeType, TransformationType } from './lineage.types.js';
import { RunType } from './runs/run.types.js';
import { costly } from './slices.js';

@ArgsType()
class EdgeArgs extends AtArgs {
  @Field(() => NodeRefInput) @ValidateNested() @Type(() => NodeRefInput) from!: NodeRefInput;
  @Field(() => NodeRefInput) @ValidateNested() @Type(() => NodeRefInput) to!: NodeRefInput;

  @Field(() => NodeRefInput, { nullable: true, description: 'The job, if the edge has one.' })
  @IsOptional()
  @ValidateNested()
  @Type(() => NodeRefInput)
  via?: NodeRefInput | null;

  @Lookback() lookback!: number;
}

@ObjectType('FieldMapping')
class FieldMappingType {
  @Field() from!: string;
  @Field(() => String, {
    nullable: true,
    description: 'Null where it bears on the whole dataset, as a filter does.',
  })
  to!: string | null;
  @Field({ description: 'Worked out from SQL text; no source states it.' }) inferred!: boolean;
  @Field(() => [TransformationType]) transformations!: TransformationType[];
  @Field(() => [CitationType], CITATIONS) citations!: CitationType[];
}

@ObjectType('EdgeEvidence')
class EdgeEvidenceType {
  @Field(() => [ClaimType], { description: 'Those that make the edge show.' }) claims!: ClaimType[];
}

@Resolver(() => EdgeEvidenceType)
export class EdgeResolver {
  @Allow(...READERS)
  @Query(() => EdgeEvidenceType, {
    nullable: true,
    description: 'Why an edge between datasets or jobs is there. Null if it is not, at that moment.',
    ...costly(100),
  })
  async edgeEvidence(
    @Args() { from, to, via, at, lookback }: EdgeArgs,
    @Context() context: RequestContext,
  ): Promise<EdgeEvidence | null> {
    if ([from, to, via].some((ref) => ref?.field != null))
      throw new VarveError(
        'BAD_USER_INPUT',
        "Name the fields' datasets: the answer lists the mappings between them.",
      );
    const view = await context.view(at);
    const ends = {
      from: await requireNode(view, from),
      to: await requireNode(view, to),
      via: via ? await requireNode(view, { kind: 'JOB', namespace: via.namespace, name: via.name }) : null,
    };
    return evidenceOf(ends, lookback);
  }

  @ResolveField(() => EdgeType)
  edge({ edge, to }: EdgeEvidence): EdgeType {
    return toEdgeType(edge, to.view);
  }

  @ResolveField(() => [CitationType], CITATIONS)
  citations({ citations }: EdgeEvidence): CitationType[] {
    return toCitationTypes(citations);
  }

  @ResolveField(() => [FieldMappingType])
  mappings({ mappings }: EdgeEvidence): FieldMappingType[] {
    return mappings.map(({ from, to, how, inferred, citations }) => ({
      from,
      to,
      inferred: inferred ?? false,
      citations: toCitationTypes(citations),
      transformations: how.map((one) => ({ ...one, masking: one.masking ?? false })),
    }));
  }

  @ResolveField(() => [RunType], {
    description:
      'The latest 5 that made it. None unless it is observed. The query `runs` pages through them all.',
  })
  runs(evidence: EdgeEvidence): Promise<RunRecord[]> {
    return runsOfEdge(evidence);
  }
}
