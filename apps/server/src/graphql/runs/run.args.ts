import { ArgsType, Field } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { IsOptional, MaxLength, ValidateNested } from 'class-validator';
import type { RunState } from '#consolidation';
import { MAX_NAME_LENGTH } from '#model';
import { NodeArgs, NodePageArgs, NodeRefInput } from '../common.inputs.js';
import { RunStateEnum } from '../enums.js';
import { InstantScalar } from '../scalars.js';

@ArgsType()
export class RunsArgs extends NodePageArgs {
  @Field(() => String, {
    nullable: true,
    description: 'Only the runs with this id. Airflow can use one again.',
  })
  runId?: string | null;

  @Field(() => [RunStateEnum], { nullable: true }) states?: RunState[] | null;

  @Field(() => NodeRefInput, { nullable: true, description: 'Only runs with an edge from this dataset.' })
  @IsOptional()
  @ValidateNested()
  @Type(() => NodeRefInput)
  from?: NodeRefInput | null;

  @Field(() => NodeRefInput, { nullable: true, description: 'Only runs with an edge to this dataset.' })
  @IsOptional()
  @ValidateNested()
  @Type(() => NodeRefInput)
  to?: NodeRefInput | null;
}

const BEGAN_AT = {
  nullable: true,
  description: 'Picks one of several runs with that id. By default the latest.',
};

@ArgsType()
export class RunArgs extends NodeArgs {
  @Field() @MaxLength(MAX_NAME_LENGTH) runId!: string;
  @Field(() => InstantScalar, BEGAN_AT) beganAt?: string | null;
}

@ArgsType()
export class FalloutArgs extends NodeArgs {
  @Field(() => String, { nullable: true, description: 'With a job: the bad run.' })
  @IsOptional()
  @MaxLength(MAX_NAME_LENGTH)
  runId?: string | null;

  @Field(() => InstantScalar, BEGAN_AT) beganAt?: string | null;

  @Field(() => String, { nullable: true, description: 'With a dataset: the bad version.' })
  @IsOptional()
  @MaxLength(MAX_NAME_LENGTH)
  dataVersion?: string | null;

  @Field(() => InstantScalar, {
    nullable: true,
    description: 'With a dataset: a time at which it held bad data.',
  })
  heldAt?: string | null;

  @Field(() => InstantScalar, {
    nullable: true,
    description:
      'Starts from the latest failures up to this time, and still follows them to the moment of `at`.',
  })
  failedBy?: string | null;

  @Field(() => Boolean, {
    nullable: true,
    description:
      'Bad data stays until a run shows that it replaced it. By default true, but at a commit that 0.1.0 made.',
  })
  cautious?: boolean | null;
}
