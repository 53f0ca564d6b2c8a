// Apollo's own store weighs a parsed query as JSON, which leaves out the text and the tokens that it holds on to.
import type { ApolloServerOptions, BaseContext } from '@apollo/server';
import type { DocumentNode } from 'graphql';
import { LRUCache } from 'lru-cache';

/** A short, dense query takes about 150 bytes a character once parsed. */
const MAX_CHARACTERS = 200_000;

/** Keeps the latest queries parsed and validated. It holds no answers. */
export function documentStore(): ApolloServerOptions<BaseContext>['documentStore'] {
  const documents = new LRUCache<string, DocumentNode>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ loc }) => loc?.source.body.length ?? MAX_CHARACTERS,
  });
  return {
    get: (key) => Promise.resolve(documents.get(key)),
    set: (key, document) => Promise.resolve(void documents.set(key, document)),
    delete: (key) => Promise.resolve(documents.delete(key)),
  };
}
