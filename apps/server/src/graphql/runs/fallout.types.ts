import { Field, Int, ObjectType } from '@nestjs/graphql';
import { BASES, type Basis } from '#incidents';
import type { Instant } from '#time';
import { FilingType } from '../audit/types.js';
import { enumOf } from '../enums.js';
import { NodeType } from '../node.types.js';
import { InstantScalar } from '../scalars.js';
import { RunType } from './run.types.js';

const CertaintyEnum = enumOf('Certainty', 'That of the weakest step on the way from the source.', {
  CERTAIN: 'Data versions, dated files or the failed check itself, show every step.',
  LIKELY: 'A step rests on the times of runs.',
  POSSIBLE: 'A step can be neither shown nor ruled out.',
});

const BasisEnum = enumOf(
  'Basis',
  'Why a run or a filing is taken to have met bad data.',
  Object.fromEntries(
    Object.entries(BASES).map(([basis, { certainty, reason }]) => [
      basis,
      `At best ${certainty}: ${reason}.`,
    ]),
  ) as Record<Basis, string>,
);

const EndingEnum = enumOf(
  'SpellEnding',
  'Why bad data is taken to have gone. All but the first are assumptions.',
  {
    REPLACED: 'A run says that it replaced the data.',
    WRITTEN_AGAIN: 'Its job wrote the dataset again, and does not say whether it replaces or appends.',
    CHECK_PASSED: 'No run writes the dataset, and the checks that failed have passed.',
    NEW_VERSION: 'No run writes the dataset, and a reader names a new data version.',
    INPUT_REPLACED: "It came through a job with no runs, and went from that job's input.",
  },
);

const FalloutLimitEnum = enumOf('FalloutLimit', 'What cut a fallout short.', {
  RUNS_OF_A_JOB: 'More than 100 runs of one job read bad data.',
  STEPS: 'There are more than 2,000 steps.',
  EVENTS: 'It would take more than 5,000 events of one job, or 100,000 in all.',
});

export const FalloutVerdictEnum = enumOf('FalloutVerdict', 'Whether bad data reached a filing.', {
  AT_RISK: 'At least one filing is at risk.',
  NONE_AT_RISK: 'None is, and nothing was left out or taken for granted.',
  CANNOT_TELL: 'None was found, and `doubts` says why there may be one.',
});

@ObjectType('BadSpell', { description: 'A stretch in which a dataset held, or may have held, bad data.' })
class BadSpellType {
  @Field(() => NodeType) dataset!: NodeType;
  @Field(() => String, { nullable: true }) dataVersion!: string | null;
  @Field(() => InstantScalar) from!: Instant;
  @Field({ description: 'Nothing tells when it came, so earlier runs may have read it too.' })
  fromAssumed!: boolean;
  @Field(() => InstantScalar, { nullable: true, description: 'Null while nothing has ended it.' })
  to!: Instant | null;
  @Field(() => CertaintyEnum) certainty!: string;
  @Field({ description: 'The bad data starts here.' }) isSource!: boolean;
  @Field(() => RunType, { nullable: true, description: 'Of several that may have brought it, the last.' })
  writtenBy!: RunType | null;
  @Field(() => EndingEnum, { nullable: true }) ending!: string | null;
  @Field(() => RunType, { nullable: true }) endedBy!: RunType | null;
}

@ObjectType('BadReading')
export class ReadingType {
  @Field(() => BasisEnum) basis!: string;
  @Field(() => CertaintyEnum) certainty!: string;
}

@ObjectType('FalloutStep', {
  description: 'A run that read bad data, or a job that may have and tells of no run.',
})
class StepType {
  @Field(() => NodeType, { nullable: true, description: "Null for an edge that has none, as a view's does." })
  job!: NodeType | null;
  @Field(() => RunType, { nullable: true }) run!: RunType | null;
  @Field(() => CertaintyEnum) certainty!: string;
  @Field(() => [ReadingType], { description: 'The surest for each input.' }) readings!: ReadingType[];
  @Field(() => [NodeType], { description: 'Those that the bad data can have reached.' }) outputs!: NodeType[];
}

@ObjectType('FilingAtRisk')
export class FilingAtRiskType {
  @Field(() => FilingType) filing!: FilingType;
  @Field(() => BasisEnum) basis!: string;
  @Field(() => CertaintyEnum) certainty!: string;
  @Field({
    description:
      'It is the first to be produced after the bad data is taken to have gone, which a job with no runs may have kept.',
  })
  afterwards!: boolean;
}

@ObjectType('Rebuild', { description: 'A job to run again.' })
class RebuildType {
  @Field(() => Int, { description: 'From 1. The jobs of one stage can run together, unless in a cycle.' })
  stage!: number;
  @Field(() => NodeType) job!: NodeType;
  @Field(() => [RunType], { description: 'Those to repeat, oldest first.' }) runs!: RunType[];
  @Field(() => [NodeType]) outputs!: NodeType[];
  @Field(() => CertaintyEnum) certainty!: string;
  @Field(() => [NodeType], { description: 'Jobs that both feed it and are fed by it.' })
  inCycleWith!: NodeType[];
}

@ObjectType('Fallout', { description: 'What a bad run or data version reached.' })
export class FalloutType {
  @Field(() => RunType, { nullable: true, description: 'The run that made the bad data, or found it.' })
  run!: RunType | null;
  @Field(() => [RunType], { description: '`run`, then the other failures in a row that are followed too.' })
  failures!: RunType[];
  @Field({ description: 'Bad data was taken to stay until a run showed that it replaced it.' })
  cautious!: boolean;
  @Field(() => [BadSpellType], { description: 'The source first, then the nearest.' })
  spells!: BadSpellType[];
  @Field(() => [StepType], { description: 'Runs by time, then the jobs with none.' }) steps!: StepType[];
  @Field(() => [FilingAtRiskType], { description: 'Oldest first.' }) filings!: FilingAtRiskType[];
  @Field(() => [RebuildType]) rebuild!: RebuildType[];
  @Field(() => [FalloutLimitEnum]) limits!: string[];
}
