import { ArgsType, Field, ID, InputType, Int } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { IsOptional, Matches, Max, MaxLength, Min, ValidateNested } from 'class-validator';
import { MAX_NAME_LENGTH, type NodeKind } from '#model';
import { NodeKindEnum } from './enums.js';
import { InstantScalar } from './scalars.js';

export const IsCommitNumber = (): PropertyDecorator =>
  Matches(/^\d{1,15}$/, { message: '$property must be a commit number' });

export const IsProposalId = (): PropertyDecorator =>
  Matches(/^\d{1,9}$/, { message: '$property must be the number of a proposal' });

@InputType('At', { description: 'A point on both time axes.' })
export class AtInput {
  @Field(() => InstantScalar, {
    nullable: true,
    description: 'When it was true. By default the time of knownAt or commit where one is given, else now.',
  })
  asOf?: string | null;

  @Field(() => InstantScalar, { nullable: true, description: 'Picks the last commit at or before this.' })
  knownAt?: string | null;

  @Field(() => ID, { nullable: true, description: 'In place of knownAt. By default the latest.' })
  @IsOptional()
  @IsCommitNumber()
  commit?: string | null;

  @Field(() => ID, {
    nullable: true,
    description: 'Answers as if this proposal were merged on top of that commit.',
  })
  @IsOptional()
  @IsProposalId()
  proposal?: string | null;
}

@InputType('NodeRef', {
  description: 'Without a namespace the name must be unique; otherwise the error lists the candidates.',
})
export class NodeRefInput {
  @Field(() => NodeKindEnum, { nullable: true })
  kind?: NodeKind | null;

  @Field(() => String, { nullable: true })
  @IsOptional()
  @MaxLength(MAX_NAME_LENGTH)
  namespace?: string | null;

  @Field()
  @MaxLength(MAX_NAME_LENGTH)
  name!: string;

  @Field(() => String, { nullable: true })
  field?: string | null;
}

@ArgsType()
export class AtArgs {
  @Field(() => AtInput, { nullable: true })
  @IsOptional()
  @ValidateNested()
  @Type(() => AtInput)
  at?: AtInput | null;
}

@ArgsType()
export class NodeArgs extends AtArgs {
  @Field(() => NodeRefInput)
  @ValidateNested()
  @Type(() => NodeRefInput)
  of!: NodeRefInput;
}

export const MAX_PAGE = 1000;

@ArgsType()
export class PageArgs extends AtArgs {
  @Field(() => Int, { defaultValue: 50, description: `At most ${MAX_PAGE}.` })
  @Min(1)
  @Max(MAX_PAGE)
  first!: number;

  @Field(() => String, {
    nullable: true,
    description: "The page before's nextCursor, which also fixes the moment.",
  })
  @IsOptional()
  @MaxLength(500)
  after?: string | null;
}

@ArgsType()
export class NodePageArgs extends PageArgs {
  @Field(() => NodeRefInput)
  @ValidateNested()
  @Type(() => NodeRefInput)
  of!: NodeRefInput;
}
