import { Args, ArgsType, Context, Field, ID, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { Length } from 'class-validator';
import { type RecordedKey, setSigningKey, setTimeZone, signingKeysOf } from '#integrity';
import { Ledger } from '#ledger';
import { messageOf, VarveError } from '#model';
import { Calendar } from '#time';
import { Allow, READERS } from '../allow.js';
import type { RequestContext } from '../context.js';

@ObjectType('SigningKey')
class SigningKeyType {
  @Field() publicKey!: string;
  @Field(() => ID, {
    nullable: true,
    description: "The commit that put another in its place. Null for today's key.",
  })
  replacedAt!: number | null;
}

@ObjectType('SettingChange')
class SettingChangeType {
  @Field(() => ID, { nullable: true, description: 'Null where it stood so already.' }) commit!: number | null;
}

@ArgsType()
class ReasonArgs {
  @Field()
  @Length(1, 10_000)
  reason!: string;
}

@ArgsType()
class TimeZoneArgs extends ReasonArgs {
  @Field({ description: 'An IANA name, such as Europe/Berlin.' })
  @Length(1, 100)
  zone!: string;
}

@ArgsType()
class SigningKeyArgs extends ReasonArgs {
  @Field()
  @Length(1, 1000)
  publicKey!: string;
}

@Resolver()
export class SharedSettingsResolver {
  constructor(private readonly ledger: Ledger) {}

  @Allow(...READERS)
  @Query(() => [SigningKeyType], { description: 'The public keys that the store has had, the latest first.' })
  signingKeys(): Promise<RecordedKey[]> {
    return signingKeysOf(this.ledger);
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => SettingChangeType, {
    description:
      'Changes the key that servers sign with, as a commit. What the earlier keys signed stays valid.',
  })
  async setSigningKey(
    @Args() { publicKey, reason }: SigningKeyArgs,
    @Context() { principal }: RequestContext,
  ): Promise<SettingChangeType> {
    return { commit: await setSigningKey(this.ledger, principal, publicKey, reason) };
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => SettingChangeType, {
    description:
      'Changes the time zone, as a commit. A question about an earlier commit keeps the zone of that commit.',
  })
  async setTimeZone(
    @Args() { zone, reason }: TimeZoneArgs,
    @Context() context: RequestContext,
  ): Promise<SettingChangeType> {
    const commit = await setTimeZone(this.ledger, context.principal, calendarOf(zone).zone, reason);
    if (commit !== null) await context.viewAfterWriting(commit);
    return { commit };
  }
}

function calendarOf(zone: string): Calendar {
  try {
    return new Calendar(zone);
  } catch (error) {
    throw new VarveError('BAD_USER_INPUT', `zone: ${messageOf(error)}`);
  }
}
