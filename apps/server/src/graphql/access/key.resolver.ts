import { Args, Context, Mutation, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Administration, callerWith, type Changed, grantsOf, type Key, Roster } from '#access';
import { type Commit, Ledger } from '#ledger';
import { messageOf, mustGet, VarveError } from '#model';
import { Calendar, FOREVER, type Instant } from '#time';
import { Allow } from '../allow.js';
import type { RequestContext } from '../context.js';
import { CommitType } from '../ledger.types.js';
import { openPage, type Page } from '../paging.js';
import { IssueKeyArgs, KeyPageArgs, RevokeKeyArgs } from './access.inputs.js';
import { IssuedKeyType, KeyPageType, KeyType } from './access.types.js';
import { noteOf, presentCaller, presentKey, sliceOf } from './present.js';

@Resolver(() => KeyType)
export class KeyResolver {
  private readonly administration: Administration;

  constructor(
    ledger: Ledger,
    private readonly calendar: Calendar,
  ) {
    this.administration = new Administration(ledger);
  }

  @Allow('ADMINISTRATOR')
  @Query(() => KeyPageType, { description: 'The keys at that moment, newest first, without their secrets.' })
  async keys(@Args() args: KeyPageArgs, @Context() context: RequestContext): Promise<Page<KeyType>> {
    const { view, after } = await openPage(context, args);
    const roster = await Roster.read(view.snapshot, view.asOf);
    const keys = (args.includeEnded ? roster.keys : roster.liveKeys())
      .filter(
        ({ holder, actsFor }) =>
          args.principal == null || [holder.name, actsFor?.name].includes(args.principal),
      )
      .map((key) => presentKey(roster, key));
    return sliceOf(view, keys.reverse(), after, args.first);
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => IssuedKeyType, { description: 'Makes a key, and its principal if the name is new.' })
  async issueKey(@Args() args: IssueKeyArgs, @Context() context: RequestContext): Promise<IssuedKeyType> {
    const change = await this.administration.issueKey(noteOf(context, args, 'Issue a key'), {
      principal: args.principal,
      label: args.label,
      expiresAt: this.expiryOf(args),
      actsFor: args.actsFor ?? undefined,
      grants: grantsOf(args.roles, args.namespaces),
      parties: args.parties,
    });
    const key = keyOf(change);
    return {
      secret: change.result.secret,
      key: presentKey(change.roster, key),
      caller: await presentCaller(context, callerWith(key, change.roster)),
    };
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => KeyType)
  async revokeKey(@Args() args: RevokeKeyArgs, @Context() context: RequestContext): Promise<KeyType> {
    const change = await this.administration.revokeKey(noteOf(context, args, 'Revoke a key'), args.id);
    return presentKey(change.roster, keyOf(change));
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => KeyType, { description: 'Makes a key that a restore suspended work again.' })
  async resumeKey(@Args() args: RevokeKeyArgs, @Context() context: RequestContext): Promise<KeyType> {
    const change = await this.administration.resumeKey(noteOf(context, args, 'Resume a key'), args.id);
    return presentKey(change.roster, keyOf(change));
  }

  @ResolveField(() => CommitType, { nullable: true, description: "Null for the administrator's first key." })
  issuedBy({ issuingCommit }: KeyType, _args: unknown, context: RequestContext): Promise<Commit> | null {
    return issuingCommit === null ? null : context.commits.load(issuingCommit);
  }

  @ResolveField(() => CommitType, { nullable: true })
  revokedBy({ revokingCommit }: KeyType, _args: unknown, context: RequestContext): Promise<Commit> | null {
    return revokingCommit === null ? null : context.commits.load(revokingCommit);
  }

  private expiryOf({ expires, neverExpires }: IssueKeyArgs): Instant | undefined {
    if (expires == null) return neverExpires ? FOREVER : undefined;
    if (neverExpires) throw new VarveError('BAD_USER_INPUT', 'Give expires or neverExpires, not both.');
    try {
      return this.calendar.end(expires);
    } catch (error) {
      throw new VarveError('BAD_USER_INPUT', `expires: ${messageOf(error)}`);
    }
  }
}

function keyOf({ roster, result }: Changed<{ id: string }>): Key {
  return mustGet(new Map(roster.keys.map((key) => [key.id, key])), result.id);
}
