import type { TypedDocumentString } from '../generated/graphql.js';
import { request } from './request.js';

/** Every item of a query that takes `$after` and calls its list `page`, where part of the list would mislead. */
export async function allPages<Item, Variables extends { after?: string | null }>(
  document: TypedDocumentString<{ page: { items: Item[]; nextCursor?: string | null } }, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
): Promise<Item[]> {
  const items: Item[] = [];
  let after: string | null | undefined;
  do {
    const { page } = await request(document, { ...variables, after }, signal);
    items.push(...page.items);
    after = page.nextCursor;
  } while (after != null);
  return items;
}
