import { Context, Query, Resolver } from '@nestjs/graphql';
import { AllowSignedIn } from '../allow.js';
import type { RequestContext } from '../context.js';
import { CallerType } from './access.types.js';
import { presentCaller } from './present.js';

@Resolver()
export class MeResolver {
  @AllowSignedIn()
  @Query(() => CallerType)
  me(@Context() context: RequestContext): Promise<CallerType> {
    return presentCaller(context, context.principal);
  }
}
