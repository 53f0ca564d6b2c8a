import { ArgsType, Field, InputType, Int } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { ArrayNotEmpty, IsOptional, Length, Max, Min, ValidateNested } from 'class-validator';
import { MAX_NAME_LENGTH } from '#model';
import { LIMITS, type Outcome } from '#sheets';
import { enumOf } from '../enums.js';
import { WriteArgs } from '../model.resolver.js';
import { InstantScalar } from '../scalars.js';
import { RowOutcomeEnum } from './import.types.js';

const DateOrderEnum = enumOf('DateOrder', 'The order of day, month and year in a date such as 03/04/2026.', {
  DMY: null,
  MDY: null,
  YMD: null,
});

@InputType('SheetFile')
class SheetFileInput {
  @Field({ description: 'As citations are to show it.' })
  @Length(1, 255)
  name!: string;

  @Field({ description: 'Its bytes in base64: XLSX, CSV or TSV.' })
  content!: string;

  @Field(() => String, {
    nullable: true,
    description:
      "Of a text file with no byte order mark, such as windows-1252. Otherwise the profile's, or UTF-8.",
  })
  encoding?: string | null;
}

@ArgsType()
export class ImportArgs extends WriteArgs {
  @Field(() => [SheetFileInput], { description: 'Together they are the model. At most 20 MB in all.' })
  @ArrayNotEmpty()
  @ValidateNested()
  @Type(() => SheetFileInput)
  files!: SheetFileInput[];

  @Field()
  @Length(1, 200)
  model!: string;

  @Field(() => InstantScalar, {
    nullable: true,
    description: 'The model is replaced from this day on. Needed unless every row has its own date.',
  })
  validFrom?: string | null;

  @Field(() => String, {
    nullable: true,
    description: 'For the names that are new, and to settle ambiguous ones.',
  })
  @IsOptional()
  @Length(1, MAX_NAME_LENGTH)
  namespace?: string | null;

  @Field(() => String, { nullable: true, description: 'Of every source, whatever is on record.' })
  @IsOptional()
  @Length(1, MAX_NAME_LENGTH)
  sourceNamespace?: string | null;

  @Field(() => String, { nullable: true, description: 'Of every target, whatever is on record.' })
  @IsOptional()
  @Length(1, MAX_NAME_LENGTH)
  targetNamespace?: string | null;

  @Field(() => String, { nullable: true, description: 'How to read the tabs, as YAML or JSON text.' })
  profile?: string | null;

  @Field(() => DateOrderEnum, { nullable: true })
  dateOrder?: keyof typeof DateOrderEnum | null;

  @Field({ defaultValue: false, description: 'Keeps what the model says, and puts the rows on top.' })
  add!: boolean;

  @Field({ defaultValue: false, description: 'Goes on without the rows that are refused.' })
  goodRowsOnly!: boolean;

  @Field({ defaultValue: false, description: 'Allows removing more than half of the model.' })
  confirmRemoval!: boolean;

  @Field(() => String, { nullable: true })
  @IsOptional()
  @Length(1, 10_000)
  reason?: string | null;
}

@ArgsType()
export class FirstArgs {
  @Field(() => Int, { defaultValue: 1000 })
  @Min(0)
  @Max(LIMITS.rows)
  first!: number;
}

@ArgsType()
export class RowArgs extends FirstArgs {
  @Field(() => [RowOutcomeEnum], { nullable: true, description: 'All unless given.' })
  outcomes?: Outcome[] | null;

  @Field({
    defaultValue: false,
    description: 'Only those with a reason, less those of tabs that are skipped or refused whole.',
  })
  remarked!: boolean;
}
