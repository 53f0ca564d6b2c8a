import { ArgsType, Field, ID, InputType } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { IsOptional, Matches, MaxLength, ValidateNested } from 'class-validator';
import { MAX_NAME_LENGTH } from '#model';
import { AtArgs, IsProposalId, NodeArgs, NodeRefInput } from '../common.inputs.js';
import { Lookback } from '../governance/args.js';

/** Long enough for quarter-end flows to count. */
const LOOKBACK = 100;

@InputType('FieldChange')
class FieldChangeInput {
  @Field(() => NodeRefInput)
  @ValidateNested()
  @Type(() => NodeRefInput)
  of!: NodeRefInput;

  @Field({ description: 'The new name or type.' })
  @Matches(/\S/, { message: '$property must not be blank' })
  @MaxLength(MAX_NAME_LENGTH)
  to!: string;
}

function Part(type: typeof NodeRefInput | typeof FieldChangeInput, description: string): PropertyDecorator {
  return (target, key) => {
    const field = Field(() => type, { nullable: true, description });
    for (const decorate of [field, IsOptional(), ValidateNested(), Type(() => type)]) decorate(target, key);
  };
}

@InputType('WhatIfChange', { description: 'Give exactly one.' })
class ChangeInput {
  @Part(NodeRefInput, 'A field.') drop?: NodeRefInput | null;
  @Part(FieldChangeInput, 'A field and its new name.') rename?: FieldChangeInput | null;
  @Part(FieldChangeInput, 'A field and its new type.') retype?: FieldChangeInput | null;
  @Part(NodeRefInput, 'A job, or a feed or other dataset.') retire?: NodeRefInput | null;

  @Field(() => String, { nullable: true, description: 'The text of a model file, YAML or JSON.' })
  model?: string | null;

  @Field(() => ID, { nullable: true })
  @IsOptional()
  @IsProposalId()
  proposal?: string | null;
}

@ArgsType()
export class ImpactArgs extends NodeArgs {
  @Lookback(LOOKBACK) lookback!: number;
}

@ArgsType()
export class WhatIfArgs extends AtArgs {
  @Field(() => ChangeInput)
  @ValidateNested()
  @Type(() => ChangeInput)
  change!: ChangeInput;

  @Lookback(LOOKBACK) lookback!: number;
}
