import { Args, ArgsType, Context, Field, Float, ID, Mutation, ObjectType, Resolver } from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional, Length, MaxLength } from 'class-validator';
import { erase, type ErasureResult, MAX_LISTED } from '#integrity';
import { Ledger } from '#ledger';
import { Allow } from '../allow.js';
import type { RequestContext } from '../context.js';
import { enumOf } from '../enums.js';
import { costly } from '../slices.js';
import { IsNumberId } from './args.js';

const ErasedKindEnum = enumOf('ErasedKind', 'What an erasure takes.', {
  TEXT: "One text in a claim's value or an event's statement.",
  EVENT: "An event's body.",
  REASON: "A commit's reason.",
  PRINCIPAL: "A principal's name.",
  PROPOSAL: "A proposal's reason, decision and content.",
  REJECT: 'Something that intake refused, whole.',
  NAME: "Part of a dataset's or a job's name or namespace.",
  VALUE: 'The same part, where a statement, a naming rule or a grant repeats it.',
  SECRET: "The secrets in an event's body, which is kept with them masked.",
});

@ObjectType('ErasureFinding')
class FindingType {
  @Field() place!: string;
  @Field(() => String, { nullable: true, description: 'The start of the text, or of its reason.' }) text!:
    string | null;
}

@ObjectType('ErasureGroup')
class GroupType {
  @Field(() => ErasedKindEnum) kind!: string;
  @Field(() => Float) count!: number;
  @Field(() => [FindingType], { description: `The first ${MAX_LISTED}.` }) items!: FindingType[];
}

@ObjectType('ErasureResult')
class ErasureResultType {
  @Field() dryRun!: boolean;
  @Field(() => [ID]) commits!: number[];
  @Field(() => [GroupType], { description: 'What was erased, or would be.' }) found!: GroupType[];
  @Field(() => [FindingType], {
    description: `The first ${MAX_LISTED} places where it stays: in a name, or in a part of a value that is no free text.`,
  })
  kept!: FindingType[];
  @Field(() => [FindingType], {
    description: `The first ${MAX_LISTED} places where a surname or an id stands by itself. They are not erased.`,
  })
  nearMatches!: FindingType[];
  @Field(() => Float) nearMatchCount!: number;
}

const MAX_IDS = 1000;

@ArgsType()
class EraseArgs {
  @Field(() => ID, { nullable: true, description: 'Its id, names and addresses go, wherever they stand.' })
  @IsOptional()
  @Length(1, 200)
  party?: string | null;

  @Field(() => String, {
    nullable: true,
    description: 'Its rights and keys end, and its name and sign-ins go.',
  })
  @IsOptional()
  @Length(1, 1000)
  principal?: string | null;

  @Field(() => [String], {
    defaultValue: [],
    description: 'All goes that holds one, as whole words in any letter case.',
  })
  @ArrayMaxSize(100)
  @MaxLength(1000, { each: true })
  texts!: string[];

  @Field(() => [ID], { defaultValue: [], description: 'Their texts go, wherever the very same are stored.' })
  @ArrayMaxSize(MAX_IDS)
  @IsNumberId()
  claims!: string[];

  @Field(() => [ID], { defaultValue: [], description: 'Their reasons go.' })
  @ArrayMaxSize(MAX_IDS)
  @IsNumberId()
  commits!: string[];

  @Field(() => [ID], { defaultValue: [], description: 'Their bodies go.' })
  @ArrayMaxSize(MAX_IDS)
  @IsNumberId()
  events!: string[];

  @Field({ defaultValue: false, description: 'Every stored secret goes that intake would mask today.' })
  secrets!: boolean;

  @Field({ defaultValue: false, description: 'The words go from the names of datasets and jobs too.' })
  names!: boolean;

  @Field(() => String, { nullable: true, description: 'Needed unless it is a dry run.' })
  @IsOptional()
  @Length(1, 10_000)
  reason?: string | null;

  @Field({ defaultValue: false })
  dryRun!: boolean;
}

@Resolver()
export class ErasureResolver {
  constructor(private readonly ledger: Ledger) {}

  @Allow('ADMINISTRATOR')
  @Mutation(() => ErasureResultType, {
    description: 'Erases for good, also from the answers at earlier commits, and records what it erased.',
    ...costly(1500),
  })
  erase(@Args() args: EraseArgs, @Context() { principal: actor }: RequestContext): Promise<ErasureResult> {
    const { party, principal, texts, claims, commits, events, secrets, names } = args;
    const ids = { claims: claims.map(Number), commits: commits.map(Number), events: events.map(Number) };
    return erase(this.ledger, actor, { party, principal, texts, secrets, names, ...ids }, args);
  }
}
