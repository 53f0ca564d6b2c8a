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
}

export function momentOf({ moment: { asOf, head } }: View): MomentType {
  return { asOf, knownAt: head.at, commit: head.number };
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

const cursorSchema = z.tuple([z.int(), z.int().nonnegative(), z.int(), z.int().nonnegative()]);

/** A cursor carries its moment, so every page of a list is read at the first one's. */
export async function openPage(
  context: RequestContext,
  { at, after }: PageArgs,
): Promise<{ view: View; after: Position | null }> {
  if (after == null) return { view: await context.view(at), after: null };
  const parsed = cursorSchema.safeParse(Buffer.from(after, 'base64url').toString().split(' ').map(Number));
  if (!parsed.success)
    throw new VarveError('BAD_USER_INPUT', '`after` must be the nextCursor of an earlier page.');
  const [asOf, commit, ...position] = parsed.data;
  return { view: await context.viewAt({ asOf, commit }), after: position };
}

/** `next` is where the next page starts after, or null on the last. */
export function pageAt<T>(view: View, items: readonly T[], next: Position | null): Page<T> {
  const at = momentOf(view);
  return {
    at,
    items,
    nextCursor: next && Buffer.from([at.asOf, at.commit, ...next].join(' ')).toString('base64url'),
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
