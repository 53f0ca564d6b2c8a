import type { Type } from '@nestjs/common';
import { Field, ID, ObjectType } from '@nestjs/graphql';
import type { GraphQLScalarType } from 'graphql';
import { z } from 'zod';
import type { View } from '#lineage';
import { VarveError } from '#model';
import type { Instant } from '#time';
import type { PageArgs } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { InstantScalar } from './scalars.js';

@ObjectType('Moment', { description: 'The same asOf and commit give the same answer for ever.' })
export class MomentType {
  @Field(() => InstantScalar)
  asOf!: Instant;

  @Field(() => InstantScalar, { description: "That commit's time." })
  knownAt!: Instant;

  @Field(() => ID)
  commit!: number;

  @Field(() => ID, {
    nullable: true,
    description: 'The proposal that is read as if merged. An edit to it changes the answer.',
  })
  proposal!: number | null;
}

export function momentOf({ moment: { asOf, head, proposal } }: View): MomentType {
  return { asOf, knownAt: head.at, commit: head.number, proposal: proposal?.id ?? null };
}

export interface Page<T> {
  readonly at: MomentType;
  readonly items: readonly T[];
  readonly nextCursor: string | null;
}

export function pageType(name: string, item: Type | GraphQLScalarType): Type {
  @ObjectType(name)
  class PageType {
    @Field(() => MomentType)
    at!: MomentType;

    @Field(() => [item])
    items!: unknown[];

    @Field(() => String, {
      nullable: true,
      description: 'Give it as `after` for the next page. Null on the last.',
    })
    nextCursor!: string | null;
  }
  return PageType;
}

/** Where a page ended, in the order of its list. */
export type Position = readonly [number, number];

const natural = z.int().nonnegative();
const cursorSchema = z.tuple([z.int(), natural, z.int(), natural, natural.optional(), natural.optional()]);

/** A cursor carries its moment, so every page of a list is read at the first one's. */
export async function openPage(
  context: RequestContext,
  { at, after }: PageArgs,
): Promise<{ view: View; after: Position | null }> {
  if (after == null) return { view: await context.view(at), after: null };
  const parsed = cursorSchema.safeParse(Buffer.from(after, 'base64url').toString().split(' ').map(Number));
  if (!parsed.success)
    throw new VarveError('BAD_USER_INPUT', '`after` must be the nextCursor of an earlier page.');
  const [asOf, commit, major, minor, proposal, revision] = parsed.data;
  const view = await context.viewAt({ asOf, commit, proposal });
  if (view.moment.proposal?.revision !== revision)
    throw new VarveError(
      'CONFLICT',
      `Proposal ${proposal ?? ''} has been edited since the first page. Start again.`,
    );
  return { view, after: [major, minor] };
}

/** `next` is where the next page starts after, or null on the last. */
export function pageAt<T>(view: View, items: readonly T[], next: Position | null): Page<T> {
  const at = momentOf(view);
  const { proposal } = view.moment;
  const proposed = proposal ? [proposal.id, proposal.revision] : [];
  return {
    at,
    items,
    nextCursor:
      next && Buffer.from([at.asOf, at.commit, ...next, ...proposed].join(' ')).toString('base64url'),
  };
}

export function pageOf<T>(
  view: View,
  items: readonly T[],
  more: boolean,
  positionOf: (last: T) => Position,
): Page<T> {
  const last = more ? items.at(-1) : undefined;
  return pageAt(view, items, last === undefined ? null : positionOf(last));
}
