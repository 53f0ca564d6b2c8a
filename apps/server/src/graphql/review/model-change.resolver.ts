import { ResolveField, Resolver } from '@nestjs/graphql';
import type { Change } from '#modeling';
import { BEGINNING, type Instant } from '#time';
import { ModelChangeType } from '../model.types.js';
import { endOf, InstantScalar } from '../scalars.js';

@Resolver(() => ModelChangeType)
export class ModelChangeResolver {
  @ResolveField(() => InstantScalar, {
    nullable: true,
    description: 'Null for a rule, which holds for all time.',
  })
  validFrom({ from }: Change): Instant | null {
    return from === BEGINNING ? null : from;
  }

  @ResolveField(() => InstantScalar, { nullable: true })
  validTo({ to }: Change): Instant | null {
    return endOf(to);
  }
}
