import { ArgsType, Field, ID, Int } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { IsOptional, Length, Matches, Max, Min, ValidateNested } from 'class-validator';
import type { FilingState } from '#audit';
import type { Resolution } from '#model';
import { AtArgs, IsCommitNumber, NodeRefInput } from '../common.inputs.js';
import { MinePageArgs } from '../governance/args.js';
import { InstantScalar } from '../scalars.js';
import { FilingStateEnum, OutcomeEnum } from './types.js';

const optional = { nullable: true } as const;
const IsFilingId = (): PropertyDecorator =>
  Matches(/^\d{1,15}$/, { message: '$property must be the id of a filing' });

@ArgsType()
export class FilingArgs extends AtArgs {
  @Field(() => ID) @IsFilingId() id!: string;
}

@ArgsType()
export class FilingsArgs extends MinePageArgs {
  @Field(() => NodeRefInput, { ...optional, description: "Only this report's." })
  @IsOptional()
  @ValidateNested()
  @Type(() => NodeRefInput)
  of?: NodeRefInput | null;

  @Field(() => FilingStateEnum, optional) state?: FilingState | null;

  @Field({
    defaultValue: false,
    description: 'Only those that wait for their owner: RESTATED or CANNOT_TELL.',
  })
  waiting!: boolean;
  @Field({ defaultValue: false, description: 'Lists void filings too.' }) includeVoid!: boolean;
}

@ArgsType()
class OwnerArgs {
  @Field(() => ID, { ...optional, description: 'Which owner, where the caller belongs to several.' }) party?:
    string | null;
}

@ArgsType()
export class RecordFilingArgs extends OwnerArgs {
  @Field(() => NodeRefInput) @ValidateNested() @Type(() => NodeRefInput) of!: NodeRefInput;
  @Field(() => InstantScalar, { description: "The period's first day." }) periodFrom!: string;
  @Field(() => InstantScalar, { description: "The period's last day." }) periodTo!: string;
  @Field(() => InstantScalar, { ...optional, description: 'Its asOf. By default when it was filed.' })
  producedAt?: string | null;
  @Field(() => InstantScalar, { ...optional, description: 'By default now.' }) filedAt?: string | null;

  @Field(() => ID, {
    ...optional,
    description:
      "By default the last before filedAt or, where that knew none of the report's sources, the latest.",
  })
  @IsOptional()
  @IsCommitNumber()
  commit?: string | null;

  @Field(() => Int, { ...optional, description: 'Days. By default the fewest that cover the period.' })
  @IsOptional()
  @Min(0)
  @Max(36_500)
  lookback?: number | null;

  @Field(() => String, { ...optional, description: "The supervisor's receipt, or a number of your own." })
  @IsOptional()
  @Length(1, 200)
  reference?: string | null;

  @Field(() => String, optional) @IsOptional() @Length(1, 10_000) reason?: string | null;
}

@ArgsType()
export class ResolveArgs extends OwnerArgs {
  @Field(() => ID) @IsFilingId() filing!: string;
  @Field(() => OutcomeEnum) outcome!: Resolution['outcome'];
  @Field() @Length(1, 10_000) @Matches(/\S/, { message: 'reason must say why' }) reason!: string;
  @Field(() => ID, { ...optional, description: 'The filing that takes its place.' })
  @IsOptional()
  @IsFilingId()
  refiledAs?: string | null;

  @Field(() => ID, {
    ...optional,
    description: 'The commit at which you read it. If more has changed since, nothing is resolved.',
  })
  @IsOptional()
  @IsCommitNumber()
  seenAt?: string | null;
}

@ArgsType()
export class VoidFilingArgs extends OwnerArgs {
  @Field(() => ID) @IsFilingId() filing!: string;
  @Field() @Length(1, 10_000) @Matches(/\S/, { message: 'reason must say why' }) reason!: string;
}

@ArgsType()
export class ResolveUpgradeArgs {
  @Field() @Length(1, 10_000) @Matches(/\S/, { message: 'reason must say why' }) reason!: string;
  @Field({ defaultValue: false, description: 'Lists the filings, and writes nothing.' }) dryRun!: boolean;

  @Field(() => ID, {
    ...optional,
    description:
      'The commit at which you read them. If the upgrade has changed more since, nothing is resolved.',
  })
  @IsOptional()
  @IsCommitNumber()
  seenAt?: string | null;
}
