import { Args, ArgsType, Field, Float, ID, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { IsOptional, Max, MaxLength, Min } from 'class-validator';
import { MAX_FAULTS, type VerificationStep, Verifier } from '#integrity';
import { Allow, READERS } from '../allow.js';
import { costly } from '../slices.js';

@ObjectType('Fault')
class FaultType {
  @Field({ description: 'Such as "claim 12" or "commits 7 to 9".' }) place!: string;
  @Field() message!: string;
}

@ObjectType('CheckedCounts')
class CheckedType {
  @Field(() => Float) commits!: number;
  @Field(() => Float) events!: number;
  @Field(() => Float) claims!: number;
  @Field(() => Float, { description: 'Values of claims, and statements of events.' }) values!: number;
  @Field(() => Float) indexRows!: number;
}

@ObjectType('ErasedCounts', { description: 'What commits have erased. None of it is a fault.' })
class ErasedType {
  @Field(() => Float) texts!: number;
  @Field(() => Float) events!: number;
  @Field(() => Float) expiredEvents!: number;
  @Field(() => Float) reasons!: number;
  @Field(() => Float) principals!: number;
  @Field(() => Float) proposals!: number;
  @Field(() => Float) rejects!: number;
  @Field(() => Float, { description: 'Nodes, and values that name them.' }) names!: number;
  @Field(() => Float) maskedEvents!: number;
}

@ObjectType('VerificationStep', { description: 'Its counts cover all steps so far.' })
class VerificationStepType {
  @Field(() => ID, { description: 'The latest when the first step began. Later ones are not checked.' })
  commit!: number;
  @Field(() => String, {
    nullable: true,
    description: 'Give it as `after` for the next step. Null on the last.',
  })
  nextCursor!: string | null;
  @Field(() => String, { nullable: true, description: 'What the next step checks.' }) stage!: string | null;
  @Field(() => Float, { description: 'From 0 to 1.' }) progress!: number;
  @Field(() => [FaultType], {
    description: `Those that this step found, up to ${MAX_FAULTS} over all steps.`,
  })
  faults!: FaultType[];
  @Field(() => Float, { description: 'The store is sound if this is 0 on the last step.' })
  faultCount!: number;
  @Field(() => CheckedType) checked!: CheckedType;
  @Field(() => ErasedType) erased!: ErasedType;
  @Field(() => Int, {
    description: 'Jobs with too many events for their rows in the run table to be checked.',
  })
  jobsPassedOver!: number;
  @Field(() => String, {
    nullable: true,
    description: "On the last step, the Merkle tree's root as worked out afresh, unless a commit is missing.",
  })
  root!: string | null;
}

@ArgsType()
class VerifyArgs {
  @Field(() => String, { nullable: true, description: "The step before's nextCursor." })
  @IsOptional()
  @MaxLength(10_000)
  after?: string | null;

  @Field(() => Int, { defaultValue: 1000, description: 'The step ends with the first page past this time.' })
  @Min(0)
  @Max(10_000)
  milliseconds!: number;
}

@Resolver()
export class VerifyResolver {
  constructor(private readonly verifier: Verifier) {}

  @Allow(...READERS)
  @Query(() => VerificationStepType, {
    description:
      'One step of checking the ledger, all that is stored in it, and the indexes. Any server can take the next.',
    ...costly(1500),
  })
  verify(@Args() { after, milliseconds }: VerifyArgs): Promise<VerificationStep> {
    return this.verifier.step(after ?? null, milliseconds);
  }
}
