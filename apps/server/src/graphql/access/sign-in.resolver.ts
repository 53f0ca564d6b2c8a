import { Args, Context, Mutation, Resolver } from '@nestjs/graphql';
import { Administration, Credentials } from '#access';
import { Ledger } from '#ledger';
import { VarveError } from '#model';
import { Allow } from '../allow.js';
import type { RequestContext } from '../context.js';
import { LinkArgs, PrincipalArgs } from './access.inputs.js';
import { AccessChangeType } from './access.types.js';
import { noteOf, presentChange } from './present.js';

@Resolver()
export class SignInResolver {
  private readonly administration: Administration;

  constructor(
    ledger: Ledger,
    private readonly credentials: Credentials,
  ) {
    this.administration = new Administration(ledger);
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => AccessChangeType, { description: 'Makes a user of the OIDC provider this principal.' })
  linkSignIn(@Args() args: LinkArgs, @Context() context: RequestContext): Promise<AccessChangeType> {
    const issuer = this.credentials.oidc?.issuer;
    if (issuer === undefined)
      throw new VarveError(
        'BAD_USER_INPUT',
        'This server has no OIDC provider: VARVE_OIDC_ISSUER is not set.',
      );
    const note = noteOf(context, args, 'Link a sign-in');
    return presentChange(context, this.administration.link(note, args.principal, issuer, args.subject));
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => AccessChangeType, { description: 'Its next token then counts as a first sign-in.' })
  unlinkSignIns(@Args() args: PrincipalArgs, @Context() context: RequestContext): Promise<AccessChangeType> {
    const note = noteOf(context, args, 'Unlink a sign-in');
    return presentChange(context, this.administration.unlink(note, args.principal));
  }
}
