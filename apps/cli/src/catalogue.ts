import type { Command } from 'commander';
import { withApi } from './connect.js';
import { atOf, type AtOptions, storeCommand, type StoreOptions, withAt } from './options.js';
import { describeMoment, type Line, noteProposal, printResult, styled, table } from './output.js';
import { list, listingEnd, PAGE_FIELDS, withLimit } from './pages.js';

export type CatalogueOptions = StoreOptions & AtOptions & { readonly limit: number };

interface Listed<Item> {
  /** The query's field, and what is asked of each item. */
  readonly query: string;
  readonly fields: string;
  readonly nothing: string;
  readonly describe: (items: readonly Item[]) => Line[];
}

/** Parties, terms and policies are each a list, whose entries have a list of their own. */
export function catalogueCommand(program: Command, usage: string, description: string): Command {
  return withLimit(withAt(storeCommand(program, usage, description)));
}

/** `filters` are the query's other arguments, each with its GraphQL type and its value. */
export function printCatalogue<Item>(
  options: CatalogueOptions,
  listed: Listed<Item>,
  filters: Readonly<Record<string, readonly [string, unknown]>> = {},
): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    const values = Object.fromEntries(Object.entries(filters).map(([name, [, value]]) => [name, value]));
    const listing = await list<Item>(
      api,
      pageQuery(listed, filters),
      { ...values, at: atOf(options) },
      options.limit,
    );
    noteProposal(options);
    printResult(options, listing, () => [
      ...listed.describe(listing.items),
      ...listingEnd(listing, listed.nothing),
    ]);
  });
}

interface Entry<Head> {
  readonly query: string;
  readonly fields: string;
  /** Its rows, and the title of its list. */
  readonly describe: (head: Head) => string[][];
  readonly listTitle: string;
}

export function printEntry<Head extends { name: string }, Item>(
  id: string,
  options: CatalogueOptions,
  entry: Entry<Head>,
  listed: Listed<Item>,
): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    const listing = await list<Item>(
      api,
      pageQuery(listed, { id: ['ID!', id] }),
      { id, at: atOf(options) },
      options.limit,
    );
    const query = `query ($id: ID!, $at: At) { head: ${entry.query}(id: $id, at: $at) { ${entry.fields} } }`;
    const at = { ...atOf(options), knownAt: undefined, asOf: listing.at.asOf, commit: listing.at.commit };
    const { head } = await api.graphql<{ head: Head }>(query, { id, at });
    const calendar = await api.calendar();
    printResult(options, { [entry.query]: head, ...listing }, () => [
      [styled('bold', head.name), ` ${describeMoment(listing.at, calendar)}`],
      '',
      ...table(entry.describe(head).filter(([, value]) => value)),
      '',
      styled('bold', entry.listTitle),
      ...listed.describe(listing.items),
      ...listingEnd(listing, listed.nothing),
    ]);
  });
}

function pageQuery(
  { query, fields }: Pick<Listed<never>, 'query' | 'fields'>,
  filters: Readonly<Record<string, readonly [string, unknown]>>,
): string {
  const types = {
    ...Object.fromEntries(Object.entries(filters).map(([name, [type]]) => [name, type])),
    at: 'At',
    first: 'Int!',
    after: 'String',
  };
  const declared = Object.entries(types).map(([name, type]) => `$${name}: ${type}`);
  const passed = Object.keys(types).map((name) => `${name}: $${name}`);
  return `query (${declared.join(', ')}) { page: ${query}(${passed.join(', ')}) { ${PAGE_FIELDS} items { ${fields} } } }`;
}
