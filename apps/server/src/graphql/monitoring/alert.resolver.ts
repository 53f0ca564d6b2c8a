import { Args, Context, ID, Mutation, Query, Resolver } from '@nestjs/graphql';
import { Ledger } from '#ledger';
import { Courier, Outbox, removeTarget, requireTarget, SecretsKey, setTarget, targetsIn } from '#monitoring';
import { Allow } from '../allow.js';
import type { RequestContext } from '../context.js';
import { costly } from '../slices.js';
import * as types from './alert.types.js';

@Resolver()
export class AlertResolver {
  constructor(
    private readonly ledger: Ledger,
    private readonly courier: Courier,
    private readonly secretsKey: SecretsKey,
  ) {}

  @Allow('ADMINISTRATOR')
  @Query(() => [types.AlertTargetType], costly(10))
  async alertTargets(@Context() context: RequestContext): Promise<object[]> {
    return targetsIn(await context.view(), this.secretsKey);
  }

  @Allow('ADMINISTRATOR')
  @Query(() => types.DeliveryPageType, { description: 'The outbox, newest first.', ...costly(10) })
  async deliveries(
    @Args() { target, first, after }: types.DeliveriesArgs,
    @Context() context: RequestContext,
  ): Promise<object> {
    if (target != null) await requireTarget(await context.view(), target);
    const found = await new Outbox(this.ledger.sql).latest(
      target ?? null,
      after == null ? null : Number(after),
      first + 1,
    );
    const items = found.slice(0, first);
    return { items, nextCursor: found.length > first ? String(items.at(-1)?.id) : null };
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => types.AlertTargetChangeType, {
    description: 'Adds or changes a target, as a commit. What is left out stays as it was.',
  })
  async setAlertTarget(
    @Args() { reason, ...change }: types.SetTargetArgs,
    @Context() context: RequestContext,
  ): Promise<types.AlertTargetChangeType> {
    return setTarget(this.ledger, this.secretsKey, await context.view(), change, {
      actor: context.principal,
      reason,
    });
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => ID, { description: 'Removes a target with all that waits for it, and gives the commit.' })
  removeAlertTarget(
    @Args() { name, reason }: types.RemoveTargetArgs,
    @Context() { principal }: RequestContext,
  ): Promise<number | null> {
    return removeTarget(this.ledger, name, { actor: principal, reason });
  }

  @Allow('ADMINISTRATOR')
  @Mutation(() => types.AlertTestType, { description: 'Sends a test message now.', ...costly(500) })
  async testAlertTarget(
    @Args() { name }: types.TargetArgs,
    @Context() context: RequestContext,
  ): Promise<types.AlertTestType> {
    const error = await this.courier.test(await context.view(), name);
    return { delivered: error === null, error };
  }
}
