import type { Command } from 'commander';
import type { Api } from './api.js';
import { wholeNumber } from './options.js';
import { type Line, type Moment, MOMENT_FIELDS, styled } from './output.js';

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

interface Page<Item> {
  readonly at: Moment;
  readonly items: Item[];
  readonly nextCursor: string | null;
}

/** Follows the cursor of a query whose one field is `page` and which takes `$first` and `$after`. */
export async function* pagesOf<Item>(
  api: Api,
  query: string,
  variables: object,
  size: () => number,
): AsyncGenerator<Page<Item>> {
  let after: string | null = null;
  do {
    const { page }: { page: Page<Item> } = await api.graphql(query, { ...variables, first: size(), after });
    yield page;
    after = page.nextCursor;
  } while (after !== null);
}

export async function list<Item>(
  api: Api,
  query: string,
  variables: object,
  limit: number,
): Promise<Listing<Item>> {
  const items: Item[] = [];
  for await (const page of pagesOf<Item>(api, query, variables, () => Math.min(PAGE, limit - items.length))) {
    items.push(...page.items);
    if (page.nextCursor === null || items.length >= limit)
      return { at: page.at, items, more: page.nextCursor !== null };
  }
  throw new Error('A list has at least one page');
}

export const PAGE_FIELDS = `${MOMENT_FIELDS} nextCursor`;

export function listingEnd({ items, more }: Listing<unknown>, nothing: string): Line[] {
  if (items.length === 0) return [nothing];
  return more ? [styled('yellow', 'There are more; raise --limit.')] : [];
}
