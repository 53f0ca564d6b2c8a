import { ArgsType, Field, Float, ID, Int, ObjectType } from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional, Length, Matches, MaxLength } from 'class-validator';
import { MAX_NAME_LENGTH, type TargetKind } from '#model';
import type { HealthKind } from '#monitoring';
import type { Instant } from '#time';
import { enumOf } from '../enums.js';
import { InstantScalar } from '../scalars.js';
import { LatestArgs } from './health.resolver.js';
import { HealthKindEnum } from './health.types.js';

const optional = { nullable: true } as const;
const MAX_LISTED = 100;

const IsTargetName = (): PropertyDecorator =>
  Matches(/^[A-Za-z0-9][\w.-]{0,63}$/, { message: '$property must be up to 64 letters, digits and _ . -' });

const TargetKindEnum = enumOf<TargetKind>('AlertTargetKind', 'What a target is sent.', {
  WEBHOOK: 'Each alert as JSON, signed as Standard Webhooks has it.',
  SLACK: 'Alerts, gathered into messages for an incoming webhook.',
  PAGERDUTY: 'Each alert as an event of the Events API, version 2.',
  EMAIL: 'Alerts, gathered into mails.',
  HEARTBEAT: 'A GET each minute while all is well.',
  OPENLINEAGE: 'Every accepted event.',
});

const DeliveryChangeEnum = enumOf('DeliveryChange', 'What a delivery tells of.', {
  OPENED: null,
  CLEARED: null,
  EVENT: 'A forwarded event. Only those that were refused are listed.',
});

@ObjectType('AlertTarget', { description: 'Its address and credentials are never given out.' })
export class AlertTargetType {
  @Field() name!: string;
  @Field(() => TargetKindEnum) kind!: TargetKind;
  @Field({ description: 'The scheme, host and port of its address.' }) origin!: string;
  @Field(() => [HealthKindEnum]) kinds!: HealthKind[];
  @Field(() => [String]) namespaces!: string[];
  @Field(() => [ID]) parties!: string[];
  @Field() reportsOnly!: boolean;
  @Field(() => String, optional) from!: string | null;
  @Field(() => [String]) to!: string[];
  @Field() toOwners!: boolean;
  @Field(() => Float) waiting!: number;
  @Field(() => Int, { description: 'Refused or given up in the last 30 days.' }) failed!: number;
  @Field(() => String, {
    ...optional,
    description: 'Why a message is waiting, or why the latest one failed.',
  })
  lastError!: string | null;
  @Field(() => InstantScalar, optional) retryAt!: Instant | null;
  @Field(() => InstantScalar, optional) deliveredAt!: Instant | null;
}

@ObjectType('AlertTargetChange')
export class AlertTargetChangeType {
  @Field(() => ID, { ...optional, description: 'Null where it stood so already.' }) commit!: number | null;
  @Field(() => String, {
    ...optional,
    description: "A webhook's secret that Varve has just made, this once.",
  })
  signingSecret!: string | null;
}

@ObjectType('AlertTest')
export class AlertTestType {
  @Field() delivered!: boolean;
  @Field(() => String, optional) error!: string | null;
}

@ObjectType('Delivery')
class DeliveryType {
  @Field(() => ID) id!: number;
  @Field() target!: string;
  @Field(() => DeliveryChangeEnum) change!: string;
  @Field(() => ID, optional) finding!: number | null;
  @Field(() => ID, optional) event!: number | null;
  @Field(() => InstantScalar) queuedAt!: Instant;
  @Field(() => InstantScalar, {
    ...optional,
    description: 'When it was delivered or, with an error, given up.',
  })
  doneAt!: Instant | null;
  @Field(() => Int) attempts!: number;
  @Field(() => String, optional) error!: string | null;
}

@ObjectType('DeliveryPage')
export class DeliveryPageType {
  @Field(() => [DeliveryType]) items!: DeliveryType[];
  @Field(() => String, optional) nextCursor!: string | null;
}

@ArgsType()
export class DeliveriesArgs extends LatestArgs {
  @Field(() => String, optional) @IsOptional() @IsTargetName() target?: string | null;
}

@ArgsType()
export class TargetArgs {
  @Field() @IsTargetName() name!: string;
}

@ArgsType()
export class RemoveTargetArgs extends TargetArgs {
  @Field() @Length(1, 10_000) reason!: string;
}

@ArgsType()
export class SetTargetArgs extends RemoveTargetArgs {
  @Field(() => TargetKindEnum, optional) kind?: TargetKind | null;

  @Field(() => String, {
    ...optional,
    description: 'An http, https, smtp or smtps address, which may hold a login.',
  })
  @IsOptional()
  @MaxLength(2000)
  address?: string | null;

  @Field(() => String, {
    ...optional,
    description:
      "A webhook's signing secret, or empty for a new one; PagerDuty's routing key; an OpenLineage endpoint's key or whole Authorization header.",
  })
  @IsOptional()
  @MaxLength(4000)
  secret?: string | null;

  @Field(() => String, { ...optional, description: 'An HTTP proxy to go through; empty for none.' })
  @IsOptional()
  @MaxLength(2000)
  proxy?: string | null;

  @Field(() => [HealthKindEnum], optional) kinds?: HealthKind[] | null;

  @Field(() => [String], {
    ...optional,
    description: "Patterns that a finding's namespace, or a report's, must match.",
  })
  @IsOptional()
  @ArrayMaxSize(MAX_LISTED)
  @Length(1, MAX_NAME_LENGTH, { each: true })
  namespaces?: string[] | null;

  @Field(() => [ID], { ...optional, description: 'One of them must be among the owners.' })
  @IsOptional()
  @ArrayMaxSize(MAX_LISTED)
  parties?: string[] | null;

  @Field(() => Boolean, { ...optional, description: 'Only findings that reach a report.' })
  reportsOnly?: boolean | null;

  @Field(() => String, optional) from?: string | null;

  @Field(() => [String], optional) @IsOptional() @ArrayMaxSize(MAX_LISTED) to?: string[] | null;

  @Field(() => Boolean, { ...optional, description: "Mails a finding's owners too." }) toOwners?:
    boolean | null;

  @Field(() => Boolean, {
    ...optional,
    description: 'A new OpenLineage endpoint gets the stored events too.',
  })
  fromStart?: boolean | null;
}
