import { Field, ObjectType } from '@nestjs/graphql';
import type { Instant } from '#time';
import { RunStateEnum } from './enums.js';
import { NameType } from './node.types.js';
import { pageType } from './paging.js';
import { InstantScalar, JsonScalar } from './scalars.js';

@ObjectType('RunDataset', { description: 'A dataset as one run read or wrote it.' })
class RunDatasetType extends NameType {
  @Field(() => String, {
    nullable: true,
    description: "Of the schema that the run sent; compare with a node's.",
  })
  schemaVersion!: string | null;

  @Field(() => String, {
    nullable: true,
    description: "The store's own version of the data, such as a snapshot id.",
  })
  dataVersion!: string | null;

  @Field(() => JsonScalar, { description: 'Its input or output facets, by key.' })
  facets!: object;
}

@ObjectType('Run', { description: 'The union of the events of one job and run id.' })
export class RunType {
  @Field() runId!: string;
  @Field(() => String, { nullable: true }) parentRunId!: string | null;
  @Field(() => RunStateEnum) state!: string;
  @Field(() => InstantScalar) beganAt!: Instant;
  @Field(() => InstantScalar) lastEventAt!: Instant;
  @Field(() => String, { nullable: true, description: 'The commit that its sourceCodeLocation facet names.' })
  codeVersion!: string | null;
  @Field(() => JsonScalar, { description: 'Its run facets, by key.' }) facets!: object;
  @Field(() => [RunDatasetType]) inputs!: RunDatasetType[];
  @Field(() => [RunDatasetType]) outputs!: RunDatasetType[];
}

export const RunPageType = pageType('RunPage', RunType);

@ObjectType('Facet', { description: 'A job or dataset facet as it was last sent.' })
export class FacetType {
  @Field() name!: string;
  @Field(() => JsonScalar) value!: unknown;
  @Field(() => InstantScalar, { description: 'The time of the event that sent it.' }) at!: Instant;
}
