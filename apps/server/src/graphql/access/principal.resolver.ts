import { Args, Context, Mutation, Query, Resolver } from '@nestjs/graphql';
import { Administration, grantsOf, hasRole, Roster } from '#access';
import { findPrincipal, Ledger, type PastClaim, subjectOfPrincipal } from '#ledger';
import { describeClaims } from '#lineage';
import { VarveError } from '#model';
import { Allow, READERS } from '../allow.js';
import type { RequestContext } from '../context.js';
import { ClaimPageType } from '../ledger.types.js';
import { openPage, type Page, pageOf } from '../paging.js';
import { AccessHistoryArgs, GrantArgs, PartiesArgs, PrincipalPageArgs, RolesArgs } from './access.inputs.js';
import { AccessChangeType, PrincipalPageType, type PrincipalType } from './access.types.js';
import { noteOf, presentChange, presentPrincipals, sliceOf } from './present.js';

@Resolver()
export class PrincipalResolver {
  private readonly administration: Administration;

  constructor(ledger: Ledger) {
    this.administration = new Administration(ledger);
  }

  @Allow(...READERS)
  @Query(() => PrincipalPageType, { description: 'Who had which roles and parties at that moment, by name.' })
  async principals(
    @Args() args: PrincipalPageArgs,
    @Context() context: RequestContext,
  ): Promise<Page<PrincipalType>> {
    const { role, party } = args;
    const { view, after } = await openPage(context, args);
    const roster = await Roster.read(view.snapshot, view.asOf);
    const chosen = (await presentPrincipals(context, roster, roster.members())).filter(
      (one) =>
        (!role || hasRole(one, role)) &&
        (party == null || one.memberships.some((its) => its.party === party)),
    );
    return sliceOf(view, chosen, after, args.first);
  }

  @Allow(...READERS)
  @Query(() => ClaimPageType, {
    description: "A principal's roles, parties, keys and sign-ins up to asOf, the latest to begin first.",
  })
  async accessHistory(
    @Args() args: AccessHistoryArgs,
    @Context() context: RequestContext,
  ): Promise<Page<PastClaim>> {
    const { view, after } = await openPage(context, args);
    const { snapshot, asOf } = view;
    const principal = await findPrincipal(snapshot.session.sql, args.principal);
    if (!principal) throw new VarveError('NOT_FOUND', `There is no principal "${args.principal}".`);
    const question = { asOf, after, aspects: null, superseded: false, limit: args.first + 1 };
    const claims = await snapshot.claims.history([subjectOfPrincipal(principal)], question);
    const described = await describeClaims(snapshot, claims.slice(0, args.first));
    return pageOf(view, described, claims.length > args.first, (last) => [last.from, last.id]);
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => AccessChangeType, {
    description: 'From now. Replaces the namespaces of a role that is held.',
  })
  grantRoles(@Args() args: GrantArgs, @Context() context: RequestContext): Promise<AccessChangeType> {
    const note = noteOf(context, args, `Grant ${args.roles.join(', ').toLowerCase()}`);
    return presentChange(
      context,
      this.administration.grant(note, args.principal, grantsOf(args.roles, args.namespaces)),
    );
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => AccessChangeType)
  revokeRoles(@Args() args: RolesArgs, @Context() context: RequestContext): Promise<AccessChangeType> {
    const note = noteOf(context, args, `Revoke ${args.roles.join(', ').toLowerCase()}`);
    return presentChange(context, this.administration.revoke(note, args.principal, args.roles));
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => AccessChangeType, { description: 'From now. A model must define each party.' })
  joinParties(@Args() args: PartiesArgs, @Context() context: RequestContext): Promise<AccessChangeType> {
    const note = noteOf(context, args, 'Add a member to a party');
    return presentChange(context, this.administration.join(note, args.principal, args.parties));
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => AccessChangeType)
  leaveParties(@Args() args: PartiesArgs, @Context() context: RequestContext): Promise<AccessChangeType> {
    const note = noteOf(context, args, 'Take a member out of a party');
    return presentChange(context, this.administration.leave(note, args.principal, args.parties));
  }
}
