import type { Command } from 'commander';
import type { Api } from './api.js';
import { wholeNumber } from './options.js';
import { type Line, type Moment, styled } from './output.js';

export interface Listing<Item> {
  readonly at: Moment;
  readonly items: Item[];
  /** The limit left some out. */
  readonly more: boolean;
}

const PAGE = 1000;

export function withLimit(command: Command): Command {
  return command.option('--limit <count>', 'the most to list', wholeNumber(1, 1_000_000), 50);
}

/** Follows the cursor of a query whose one field is `page` and which takes `$first` and `$after`. */
export async function list<Item>(
  api: Api,
  query: string,
  variables: object,
  limit: number,
): Promise<Listing<Item>> {
  const items: Item[] = [];
  for (let after: string | null = null; ;) {
    const first = Math.min(PAGE, limit - items.length);
    type Data = { page: { at: Moment; items: Item[]; nextCursor: string | null } };
    const { page }: Data = await api.graphql<Data>(query, { ...variables, first, after });
    items.push(...page.items);
    after = page.nextCursor;
    if (after === null || items.length >= limit) return { at: page.at, items, more: after !== null };
  }
}

export const PAGE_FIELDS = 'at { asOf knownAt commit } nextCursor';

export function listingEnd({ items, more }: Listing<unknown>, nothing: string): Line[] {
  if (items.length === 0) return [nothing];
  return more ? [styled('yellow', 'There are more; raise --limit.')] : [];
}
