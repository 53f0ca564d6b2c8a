import { Field, ID, ObjectType } from '@nestjs/graphql';
import type { GraphNode, TracedCalculation } from '#lineage';
import type { Origin } from '#model';
import type { Instant } from '#time';
import { enumOf, OriginEnum } from './enums.js';
import { NodeType } from './node.types.js';
import { InstantScalar } from './scalars.js';

const CalculationKindEnum = enumOf('CalculationKind', 'What a calculation decides.', {
  FIELD: 'The value of a field.',
  FILTER: 'Which rows there are: conditions, joins, grouping and order.',
  WHOLE: "All of the job's logic, which could not be split by field.",
});

@ObjectType('Calculation', { description: 'How one job computes a field or a dataset.' })
export class CalculationType {
  @Field(() => ID, { description: "The id of one of this answer's nodes." }) node!: string;
  @Field(() => NodeType) job!: GraphNode;
  @Field(() => CalculationKindEnum) kind!: string;
  @Field(() => String, { nullable: true, description: 'Null where it is not of one named field.' })
  field!: string | null;
  @Field({
    description: "In one layout, without comments or aliases, and with placeholders for a run's parameters.",
  })
  expression!: string;
  @Field(() => OriginEnum) origin!: Origin;
  @Field(() => InstantScalar, { nullable: true, description: 'When it last changed, up to asOf.' })
  changedAt!: Instant | null;
  @Field(() => String, { nullable: true, description: 'What it was before that, if there was one.' })
  previous!: string | null;
}

export function toCalculationType({ node, changed, ...calculation }: TracedCalculation): CalculationType {
  return { ...calculation, node: node.id, changedAt: changed?.at ?? null, previous: changed?.from ?? null };
}
