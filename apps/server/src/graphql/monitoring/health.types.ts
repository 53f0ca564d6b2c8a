import { Field, Float, ID, Int, ObjectType } from '@nestjs/graphql';
import type { HealthKind, HealthStatus } from '#monitoring';
import type { Instant } from '#time';
import { enumOf } from '../enums.js';
import { PartyType } from '../governance/types.js';
import { NodeType } from '../node.types.js';
import { InstantScalar } from '../scalars.js';

const optional = { nullable: true } as const;

export const HealthKindEnum = enumOf<HealthKind>('HealthKind', 'What a health finding is about.', {
  DEADLINE_MISSED: 'A report was not written or filed by its deadline.',
  BELOW_FLOOR: 'A producer or a namespace sent fewer events than its floor.',
  KAFKA_LAG: 'Messages have waited long in Kafka, or it is out of reach.',
  QUALITY_FAILED: "A job's latest checks of a dataset failed.",
  JOB_FAILING: 'Its latest runs failed or were aborted.',
  JOB_OVERDUE: 'No run ended when its schedule or its history called for one.',
  DATASET_STALE: 'Its last write is past its freshness limit.',
  INTAKE_LAG: "A producer's events have begun to arrive long after their time.",
  SCHEMA_CHANGED: "A dataset's fields changed upstream of a report.",
  REJECTS: "Intake refused a producer's events.",
  FUTURE_EVENTS: 'A producer dates events ahead of their arrival.',
  FLOW_ALTERNATING: 'A job keeps ending flows and starting them again.',
  FLOW_UNSEEN: 'A job that still runs has long stopped showing some of its edges.',
});

const HealthSeverityEnum = enumOf('HealthSeverity', 'It follows from the kind.', {
  CRITICAL: null,
  ERROR: null,
  WARNING: null,
});

const HealthScopeEnum = enumOf('HealthScope', "What a finding's subject is.", {
  NODE: null,
  PRODUCER: null,
  NAMESPACE: null,
  KAFKA: null,
});

const HealthStatusEnum = enumOf<HealthStatus>(
  'HealthStatus',
  'The gravest thing that can be said of a node.',
  {
    LATE: 'It has missed its deadline.',
    FAILING: 'Its runs, or its quality checks, fail.',
    OVERDUE: null,
    STALE: null,
    DORMANT: 'It stopped long ago or before Varve heard of it, and no model gives it a schedule.',
    RETIRED: null,
    OK: null,
    UNKNOWN:
      'Varve cannot tell: see `doubts`. With none, it has no runs to judge and no model expects anything of it.',
  },
);

@ObjectType('HealthFinding')
export class HealthFindingType {
  @Field(() => ID) id!: number;
  @Field(() => HealthKindEnum) kind!: HealthKind;
  @Field(() => HealthSeverityEnum) severity!: string;
  @Field(() => HealthScopeEnum) scope!: string;
  @Field({ description: 'The name of its node, producer or namespace.' }) subject!: string;
  @Field(() => NodeType, optional) node!: NodeType | null;
  @Field() message!: string;
  @Field(() => InstantScalar, { description: 'When it began to be so.' }) since!: Instant;
  @Field(() => InstantScalar, { description: 'When Varve saw that.' }) openedAt!: Instant;
  @Field(() => InstantScalar, optional) clearedAt!: Instant | null;
  @Field({ description: 'A maintenance window covers it.' }) muted!: boolean;
  @Field(() => [NodeType], { description: 'Those that it reached when it opened.' }) reports!: NodeType[];
  @Field({ description: 'It may reach further reports.' }) reportsCut!: boolean;
  @Field(() => [PartyType], { description: 'Of its node and its reports, today.' }) owners!: PartyType[];
}

@ObjectType('HealthFindingPage')
export class HealthFindingPageType {
  @Field(() => [HealthFindingType]) items!: HealthFindingType[];
  @Field(() => Int) total!: number;
  @Field(() => String, optional) nextCursor!: string | null;
}

@ObjectType('HealthProblem')
class HealthProblemType {
  @Field(() => HealthKindEnum) kind!: HealthKind;
  @Field(() => InstantScalar) since!: Instant;
  @Field() message!: string;
}

const WORKED_OUT = 'Among more than 20 nodes it is null for those where nothing turns on it.';

@ObjectType('NodeHealth')
export class NodeHealthType {
  @Field(() => ID) id!: string;
  @Field(() => NodeType) node!: NodeType;
  @Field(() => HealthStatusEnum) status!: HealthStatus;
  @Field(() => [HealthProblemType]) problems!: HealthProblemType[];
  @Field(() => [String], { description: 'In words, what keeps Varve from telling whether it is in order.' })
  doubts!: string[];
  @Field(() => InstantScalar, { ...optional, description: "A job's last end, or a stream's last heartbeat." })
  lastRunAt!: Instant | null;
  @Field(() => InstantScalar, { ...optional, description: WORKED_OUT }) lastWriteAt!: Instant | null;
  @Field(() => Int, { description: 'Of its latest runs, those that failed in a row.' }) failures!: number;
  @Field(() => InstantScalar, { ...optional, description: `When it is late. ${WORKED_OUT}` })
  dueAt!: Instant | null;
  @Field(() => String, { ...optional, description: 'What dueAt rests on.' }) expectation!: string | null;
}

@ObjectType('HealthCount')
class HealthCountType {
  @Field(() => HealthKindEnum) kind!: HealthKind;
  @Field(() => Int) count!: number;
}

@ObjectType('PartitionLag')
class PartitionLagType {
  @Field() topic!: string;
  @Field(() => Int) partition!: number;
  @Field(() => Float) lag!: number;
}

@ObjectType('KafkaLag')
class KafkaLagType {
  @Field(() => InstantScalar) measuredAt!: Instant;
  @Field({ description: 'Otherwise the lag is as last seen.' }) reachable!: boolean;
  @Field(() => Float, { description: 'Messages that the group has yet to read.' }) lag!: number;
  @Field(() => InstantScalar, optional) behindSince!: Instant | null;
  @Field(() => [PartitionLagType]) partitions!: PartitionLagType[];
}

@ObjectType('Health')
export class HealthType {
  @Field(() => InstantScalar, optional) evaluatedAt!: Instant | null;
  @Field({ description: 'A server is evaluating, so findings and counts are up to date.' }) current!: boolean;
  @Field(() => [HealthCountType], { description: 'Open findings, of every kind.' }) open!: HealthCountType[];
  @Field(() => InstantScalar, optional) lastEventReceived!: Instant | null;
  @Field(() => Int, { description: 'Those of the last day that are still listed.' }) rejects!: number;
  @Field(() => Float, { description: 'In the last day.' }) futureEvents!: number;
  @Field(() => Float, {
    ...optional,
    description: 'From an event to its arrival: the mean of the last hour.',
  })
  intakeLagSeconds!: number | null;
  @Field(() => Float, { description: 'Alerts, and events to forward, that wait.' }) outbox!: number;
  @Field(() => KafkaLagType, optional) kafka!: KafkaLagType | null;
}

@ObjectType('IntakePoint')
class IntakePointType {
  @Field(() => InstantScalar, { description: 'The start of its step.' }) at!: Instant;
  @Field(() => Float) events!: number;
  @Field(() => Float) futureEvents!: number;
  @Field(() => Int, { description: 'Of a producer, those that are still listed.' }) rejects!: number;
  @Field(() => Float, { ...optional, description: 'The mean.' }) lagSeconds!: number | null;
}

@ObjectType('SeriesFloor')
class SeriesFloorType {
  @Field(() => Int) events!: number;
  @Field(() => Int) perSeconds!: number;
  @Field(() => Float, { description: 'The same rate over one step.' }) perStep!: number;
  @Field() onBusinessDays!: boolean;
}

@ObjectType('IntakeLine')
class IntakeLineType {
  @Field() name!: string;
  @Field(() => Float) events!: number;
  @Field(() => SeriesFloorType, optional) floor!: SeriesFloorType | null;
  @Field() belowFloor!: boolean;
  @Field(() => [IntakePointType], { description: 'The last step is still in progress.' })
  points!: IntakePointType[];
}

@ObjectType('IntakeSeries')
export class IntakeSeriesType {
  @Field(() => InstantScalar) from!: Instant;
  @Field(() => InstantScalar) to!: Instant;
  @Field(() => Int) stepSeconds!: number;
  @Field(() => Int, { description: 'Producers or namespaces, shown or not.' }) total!: number;
  @Field(() => [IntakeLineType]) series!: IntakeLineType[];
}
