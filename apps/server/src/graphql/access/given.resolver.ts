import { ResolveField, Resolver } from '@nestjs/graphql';
import type { Commit } from '#ledger';
import type { RequestContext } from '../context.js';
import { CommitType } from '../ledger.types.js';
import { GrantType, MembershipType } from './access.types.js';

@Resolver(() => GrantType)
export class GrantResolver {
  @ResolveField(() => CommitType, {
    nullable: true,
    description: 'Who gave it, when and why. Null for that of admin.',
  })
  grantedBy({ commit }: GrantType, _args: unknown, context: RequestContext): Promise<Commit> | null {
    return commit === null ? null : context.commits.load(commit);
  }
}

@Resolver(() => MembershipType)
export class MembershipResolver {
  @ResolveField(() => CommitType)
  grantedBy({ commit }: MembershipType, _args: unknown, context: RequestContext): Promise<Commit> {
    return context.commits.load(commit);
  }
}
