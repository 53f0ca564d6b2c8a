import type { Type } from '@nestjs/common';
import { ResolveField, Resolver } from '@nestjs/graphql';
import type { Commit } from '#ledger';
import type { RecordedClaim } from '#model';
import type { RequestContext } from '../context.js';
import { CommitType } from '../ledger.types.js';

/** Gives a type that rests on one claim the commit of that claim. */
export function recordedBy(type: Type): Type {
  @Resolver(() => type)
  class RecordedByResolver {
    @ResolveField(() => CommitType, {
      nullable: true,
      description:
        'Who recorded it as it stands, who approved that, and why. Null for what is only proposed.',
    })
    recordedBy(
      { claim }: { claim: RecordedClaim },
      _args: unknown,
      context: RequestContext,
    ): Promise<Commit> | null {
      return context.writerOf(claim);
    }
  }
  return RecordedByResolver;
}
