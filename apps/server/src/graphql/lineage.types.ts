import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import type { Edge, View } from '#lineage';
import type { Origin } from '#model';
import type { Instant } from '#time';
import { GapReasonEnum, LimitEnum, OriginEnum } from './enums.js';
import { NodeType } from './node.types.js';
import { endOf, InstantScalar } from './scalars.js';

@ObjectType('Transformation')
export class TransformationType {
  @Field({ description: 'The value flows, rather than only filtering or joining.' }) direct!: boolean;
  @Field(() => String, { nullable: true, description: 'Such as IDENTITY, AGGREGATION, FILTER or JOIN.' })
  subtype?: string;
  @Field() masking!: boolean;
  @Field(() => String, { nullable: true, description: "A modeler's rule, or the producer's expression." })
  description?: string;
}

@ObjectType('Edge', {
  description:
    "One for each from, to and via, however many sources claim it. All three are ids of this answer's nodes.",
})
export class EdgeType {
  @Field(() => ID) from!: string;
  @Field(() => ID) to!: string;
  @Field(() => ID, { nullable: true, description: 'The job. An edge to or from a job has none.' }) via!:
    string | null;
  @Field(() => [OriginEnum]) origins!: readonly Origin[];
  @Field(() => InstantScalar, { description: 'The start of the unbroken stretch around asOf.' })
  validFrom!: Instant;
  @Field(() => InstantScalar, { nullable: true, description: 'Its end, which is not included.' })
  validTo!: Instant | null;
  @Field({
    description:
      "Only runs that have not succeeded show it, its run's column lineage or SQL leaves it out, or a scan guesses it.",
  })
  provisional!: boolean;
  @Field({
    description: "In a field's trace: no field detail is known here, so the whole dataset stands in.",
  })
  coarse!: boolean;
  @Field({ description: 'It no longer holds at asOf, and shows because of the lookback.' }) ended!: boolean;

  @Field(() => Boolean, {
    nullable: true,
    description: 'Field edges: the value flows, rather than only filtering or joining.',
  })
  direct!: boolean | null;

  @Field(() => Boolean, {
    nullable: true,
    description: 'Field edges: wherever the value flows, it is hashed or otherwise obscured.',
  })
  masking!: boolean | null;

  @Field({ description: 'Worked out from SQL text; no source states it.' }) inferred!: boolean;
  @Field(() => [TransformationType]) transformations!: TransformationType[];

  /** These two are for the fields that are worked out only when asked for. */
  edge!: Edge;
  view!: View;
}

export function toEdgeType(edge: Edge, view: View): EdgeType {
  const { from, to, via, origins, period, provisional, coarse, ended, field } = edge;
  const how = field?.how ?? [];
  const direct = how.filter((one) => one.direct);
  return {
    from,
    to,
    via,
    origins,
    validFrom: period.from,
    validTo: endOf(period.to),
    provisional,
    coarse,
    ended,
    edge,
    view,
    inferred: field?.inferred ?? false,
    direct: field && direct.length > 0,
    masking: field && (direct.length > 0 ? direct : how).every((one) => one.masking),
    transformations: how.map((one) => ({ ...one, masking: one.masking ?? false })),
  };
}

@ObjectType('Gap')
export class GapType {
  @Field(() => ID) node!: string;
  @Field(() => GapReasonEnum) reason!: string;
}

@ObjectType('BlindSpot', {
  description: 'Something that may change data, and that the lineage does not show.',
})
export class BlindSpotType {
  @Field(() => ID, { description: 'It changes with the evidence, and is unique within its node.' })
  id!: string;
  @Field(() => NodeType, { description: 'The dataset or job that it bears on.' }) node!: NodeType;
  @Field() description!: string;
  @Field({ description: 'It shows because of the lookback.' }) ended!: boolean;
}

@ObjectType('System')
class SystemType {
  @Field() name!: string;
  @Field(() => [ID]) nodes!: string[];
}

@ObjectType('SystemLink')
class SystemLinkType {
  @Field() from!: string;
  @Field() to!: string;
  @Field(() => [String], { description: 'The systems of the jobs that carry the data across.' })
  via!: string[];
  @Field(() => Int) edgeCount!: number;
}

@ObjectType('Rollup', { description: 'An answer with each node replaced by its system.' })
export class RollupType {
  @Field(() => [SystemType]) systems!: SystemType[];
  @Field(() => [SystemLinkType]) links!: SystemLinkType[];
}

@ObjectType('Lineage')
export class LineageType {
  @Field(() => [NodeType], { description: 'The node asked about comes first.' }) nodes!: NodeType[];
  @Field(() => [BlindSpotType], { description: 'Those upstream, the accepted ones too.' })
  blindSpots!: BlindSpotType[];
  @Field({ description: 'A limit left edges out.' }) truncated!: boolean;
  @Field(() => [LimitEnum]) limits!: string[];
  @Field(() => [ID], { description: 'The nodes beyond which a limit stopped the walk.' }) frontier!: string[];
}
