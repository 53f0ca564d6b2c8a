import { ArgsType, Field, ID } from '@nestjs/graphql';
import { ArrayMaxSize, ArrayNotEmpty, IsOptional, Length, Matches, MaxLength } from 'class-validator';
import type { Role } from '#access';
import { PageArgs } from '../common.inputs.js';
import { InstantScalar } from '../scalars.js';
import { RoleEnum } from './access.types.js';

const MAX_NAME = 300;
const MAX_PARTIES = 100;
const NAMESPACES = 'Limits a modeler or producer. In a pattern, * is any text. By default all.';

@ArgsType()
class ReasonArgs {
  @Field(() => String, { nullable: true, description: 'For the commit. By default it says what was done.' })
  @IsOptional()
  @Length(1, 10_000)
  reason?: string | null;
}

@ArgsType()
export class PrincipalArgs extends ReasonArgs {
  @Field()
  @MaxLength(MAX_NAME)
  principal!: string;
}

@ArgsType()
export class RolesArgs extends PrincipalArgs {
  @Field(() => [RoleEnum])
  @ArrayNotEmpty()
  @ArrayMaxSize(20)
  roles!: Role[];
}

@ArgsType()
export class GrantArgs extends RolesArgs {
  @Field(() => [String], { nullable: true, description: NAMESPACES })
  namespaces?: string[] | null;
}

@ArgsType()
export class PartiesArgs extends PrincipalArgs {
  @Field(() => [ID])
  @ArrayNotEmpty()
  @ArrayMaxSize(MAX_PARTIES)
  @MaxLength(MAX_NAME, { each: true })
  parties!: string[];
}

@ArgsType()
export class LinkArgs extends PrincipalArgs {
  @Field({ description: "The sub of the person's tokens." })
  @Length(1, 255)
  subject!: string;
}

@ArgsType()
export class IssueKeyArgs extends PrincipalArgs {
  @Field({ description: 'What the key is for.' })
  @Matches(/^.{1,200}$/u, { message: 'label must be one line of 1 to 200 characters' })
  label!: string;

  @Field(() => InstantScalar, {
    nullable: true,
    description: 'A bare date is included. By default in 90 days.',
  })
  expires?: string | null;

  @Field({ defaultValue: false })
  neverExpires!: boolean;

  @Field(() => String, {
    nullable: true,
    description: "Makes it a pipeline's key, for which this person answers.",
  })
  @IsOptional()
  @MaxLength(MAX_NAME)
  actsFor?: string | null;

  @Field(() => [RoleEnum], { defaultValue: [], description: 'Granted to the principal in the same commit.' })
  @ArrayMaxSize(20)
  roles!: Role[];

  @Field(() => [String], { nullable: true, description: NAMESPACES })
  namespaces?: string[] | null;

  @Field(() => [ID], { defaultValue: [], description: 'Joined in the same commit.' })
  @ArrayMaxSize(MAX_PARTIES)
  @MaxLength(MAX_NAME, { each: true })
  parties!: string[];
}

@ArgsType()
export class RevokeKeyArgs extends ReasonArgs {
  @Field(() => ID)
  id!: string;
}

@ArgsType()
export class PrincipalPageArgs extends PageArgs {
  @Field(() => RoleEnum, { nullable: true, description: 'Only those who have it, as administrators do.' })
  role?: Role | null;

  @Field(() => ID, { nullable: true, description: 'Only its members.' })
  party?: string | null;
}

@ArgsType()
export class AccessHistoryArgs extends PageArgs {
  @Field()
  @MaxLength(MAX_NAME)
  principal!: string;
}

@ArgsType()
export class KeyPageArgs extends PageArgs {
  @Field(() => String, { nullable: true, description: 'Only the keys that it holds, or that act for it.' })
  principal?: string | null;

  @Field({ defaultValue: false, description: 'Also those that have expired or been revoked.' })
  includeEnded!: boolean;
}
