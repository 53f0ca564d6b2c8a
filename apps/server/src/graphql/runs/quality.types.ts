import { Field, Float, ObjectType } from '@nestjs/graphql';
import { enumOf } from '../enums.js';
import { NameType } from '../node.types.js';

const OutcomeEnum = enumOf('AssertionOutcome', 'How a quality check came out.', {
  PASSED: null,
  FAILED: 'It found a fault, whatever its severity.',
  SKIPPED: null,
  ERROR: 'It could not run, so it tells nothing of the data.',
});

@ObjectType('Assertion', { description: 'One quality check that a run made.' })
export class AssertionType {
  @Field(() => NameType, { nullable: true, description: 'Null for a test that names no dataset.' })
  dataset!: NameType | null;
  @Field(() => String, { nullable: true }) column!: string | null;
  @Field() name!: string;
  @Field(() => String, { nullable: true, description: 'Such as not_null, where it has a name of its own.' })
  kind!: string | null;
  @Field(() => OutcomeEnum) outcome!: string;
  @Field(() => String, { nullable: true, description: 'Such as error or warn.' }) severity!: string | null;
  @Field(() => String, { nullable: true }) description!: string | null;
  @Field(() => String, { nullable: true }) expected!: string | null;
  @Field(() => String, { nullable: true }) actual!: string | null;
}

@ObjectType('Quantile')
class QuantileType {
  @Field({ description: 'Such as 0.25.' }) fraction!: string;
  @Field(() => Float) value!: number;
}

@ObjectType('ColumnMetrics')
class ColumnMetricsType {
  @Field() column!: string;
  @Field(() => Float, { nullable: true }) nullCount!: number | null;
  @Field(() => Float, { nullable: true }) distinctCount!: number | null;
  @Field(() => Float, { nullable: true }) count!: number | null;
  @Field(() => Float, { nullable: true }) sum!: number | null;
  @Field(() => Float, { nullable: true }) min!: number | null;
  @Field(() => Float, { nullable: true }) max!: number | null;
  @Field(() => [QuantileType]) quantiles!: QuantileType[];
}

@ObjectType('QualityMetrics', { description: 'A dataset as one run measured it.' })
export class MetricsType {
  @Field(() => Float, { nullable: true }) rowCount!: number | null;
  @Field(() => Float, { nullable: true }) bytes!: number | null;
  @Field(() => Float, { nullable: true }) fileCount!: number | null;
  @Field(() => String, { nullable: true, description: 'As it was sent.' }) lastUpdated!: string | null;
  @Field(() => [ColumnMetricsType]) columns!: ColumnMetricsType[];
}
