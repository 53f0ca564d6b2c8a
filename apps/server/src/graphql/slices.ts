import type { Type } from '@nestjs/common';
import { Field, Int, ObjectType } from '@nestjs/graphql';
import type { View } from '#lineage';
import type { PageArgs } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { openPage, type Page, pageAt, pageType } from './paging.js';

/** One page of a list that is worked out whole. Its moment fixes its order, so an offset is a sound cursor. */
export async function sliceOf<T>(
  context: RequestContext,
  args: PageArgs,
  listAt: (view: View) => Promise<readonly T[]>,
): Promise<Page<T> & { total: number }> {
  const { view, after } = await openPage(context, args);
  const all = await listAt(view);
  const start = after?.[1] ?? 0;
  const end = start + args.first;
  return { ...pageAt(view, all.slice(start, end), end < all.length ? [0, end] : null), total: all.length };
}

export function sliceType(name: string, item: Type): Type {
  @ObjectType(name)
  class SliceType extends (pageType(`${name}Items`, item) as Type<object>) {
    @Field(() => Int, { description: 'In the whole list.' }) total!: number;
  }
  return SliceType;
}

/** For a field that walks the graph or reads a whole list. */
export const costly = (cost: number): { complexity: (options: { childComplexity: number }) => number } => ({
  complexity: ({ childComplexity }) => cost + childComplexity,
});

/** Lists within the items of a list multiply, so each level counts tenfold. */
export const nestedList = ({ childComplexity }: { childComplexity: number }): number =>
  1 + 10 * childComplexity;
