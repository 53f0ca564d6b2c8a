import { ArgsType, Field, ID, Int } from '@nestjs/graphql';
import { IsOptional, Length, Max, Min } from 'class-validator';
import { AtArgs, NodeArgs, PageArgs } from '../common.inputs.js';

/** The `lookback` argument, in days. */
export function Lookback(defaultValue = 0): PropertyDecorator {
  const description = 'Takes in the edges that held within this many days before asOf.';
  return (target, key) => {
    for (const decorate of [Field(() => Int, { defaultValue, description }), Min(0), Max(36_500)])
      decorate(target, key);
  };
}

/** The `lookback` argument of a question about reports. */
export function OwnLookback(): PropertyDecorator {
  const description =
    "Takes in the edges that held within this many days before asOf. By default the report's own period and a week.";
  return (target, key) => {
    for (const decorate of [
      Field(() => Int, { nullable: true, description }),
      IsOptional(),
      Min(0),
      Max(36_500),
    ])
      decorate(target, key);
  };
}

@ArgsType()
export class IdArgs extends AtArgs {
  @Field(() => ID) @Length(1, 200) id!: string;
}

@ArgsType()
export class IdPageArgs extends PageArgs {
  @Field(() => ID) @Length(1, 200) id!: string;
}

@ArgsType()
export class LookbackArgs extends NodeArgs {
  @OwnLookback() lookback?: number | null;
}

@ArgsType()
export class MinePageArgs extends PageArgs {
  @Field({ defaultValue: false, description: 'Only of reports with an owner that the caller belongs to.' })
  mine!: boolean;
}
