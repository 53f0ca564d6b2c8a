import { ArgsType, Field, ID, Int, ObjectType } from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional, Matches, Max, Min } from 'class-validator';
import { MAX_REJECTS } from '#ingest';
import type { Instant } from '#time';
import { TransportEnum } from './enums.js';
import { InstantScalar } from './scalars.js';

/** Lower than other lists', since each item may bring a megabyte of body. */
const MAX_PAGE = 100;
const REJECT_ID = /^\d{1,15}$/;

@ObjectType('Reject', { description: 'Something that intake refused.' })
export class RejectType {
  @Field(() => ID) id!: number;
  @Field(() => InstantScalar) at!: Instant;
  @Field(() => TransportEnum) transport!: string;
  @Field(() => String, { nullable: true }) route!: string | null;
  @Field(() => String, { nullable: true }) topic!: string | null;
  @Field(() => Int, { nullable: true }) partition!: number | null;
  @Field(() => String, { nullable: true }) offset!: string | null;
  @Field({ description: 'Why it was last refused.' }) reason!: string;
  @Field({ description: 'Its body was kept. Otherwise a replay needs a mended one.' }) replayable!: boolean;
}

@ObjectType('RejectPage')
export class RejectPageType {
  @Field(() => [RejectType]) items!: unknown[];
  @Field(() => Int, { description: `In the whole list, which keeps each sender's latest ${MAX_REJECTS}.` })
  total!: number;
  @Field(() => String, {
    nullable: true,
    description: 'Give it as `after` for the next page. Null on the last.',
  })
  nextCursor!: string | null;
}

@ObjectType('ReplayResult')
export class ReplayResultType {
  @Field(() => [ID], { description: 'They are stored, and have left the list.' }) accepted!: number[];
  @Field(() => [RejectType], { description: 'They stay in the list.' }) refused!: unknown[];
}

@ArgsType()
export class RejectArgs {
  @Field(() => ID)
  @Matches(REJECT_ID, { message: 'id must be the id of a reject' })
  id!: string;
}

@ArgsType()
export class RejectPageArgs {
  @Field(() => Int, { defaultValue: 50, description: `At most ${MAX_PAGE}.` })
  @Min(1)
  @Max(MAX_PAGE)
  first!: number;

  @Field(() => String, { nullable: true, description: "The page before's nextCursor." })
  @IsOptional()
  @Matches(REJECT_ID, { message: '`after` must be the nextCursor of an earlier page.' })
  after?: string | null;
}

@ArgsType()
export class ChosenRejectsArgs {
  @Field(() => [ID], { nullable: true, description: 'By default all.' })
  @IsOptional()
  @ArrayMaxSize(MAX_REJECTS)
  @Matches(REJECT_ID, { each: true, message: 'ids must be the ids of rejects' })
  ids?: string[] | null;
}

@ArgsType()
export class ReplayArgs extends ChosenRejectsArgs {
  @Field(() => String, {
    nullable: true,
    description: "In place of one reject's own. The caller is then its sender.",
  })
  body?: string | null;
}
