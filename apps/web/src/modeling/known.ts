import { useQueries, type UseQueryResult } from '@tanstack/react-query';
import { request } from '../api/request.js';
import type { At, KnownNodeQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { distinct, keyOf, type Place, placeOf } from './parts.js';

// What all sources together say of a node. It is only shown and offered, and never goes into an edit.

const NODE = graphql(`
  query KnownNode($of: NodeRef!, $at: At) {
    node(of: $of, at: $at) {
      type
      isOrigin
      retiredAt
      fields {
        name
        type
      }
      owners {
        role
        party {
          name
        }
      }
      terms {
        name
      }
    }
  }
`);
const AROUND = graphql(`
  query KnownAround($of: NodeRef!, $at: At) {
    lineage(of: $of, at: $at, direction: BOTH, depth: 1) {
      nodes {
        ...Place
        type
      }
      edges {
        from
        to
        via
      }
    }
  }
`);

export interface Known extends NonNullable<KnownNodeQuery['node']> {
  /** Each has a job at one end and a dataset at the other. */
  readonly links: readonly { readonly from: Place; readonly to: Place }[];
  /** Of its neighbours, by key. */
  readonly types: ReadonlyMap<string, string | null | undefined>;
}

async function fetchKnown(of: Place, at: At, signal: AbortSignal): Promise<Known | null> {
  const { node } = await request(NODE, { of, at }, signal);
  if (!node) return null;
  const { nodes, edges } = (await request(AROUND, { of, at }, signal)).lineage;
  const places = new Map(nodes.map((one) => [one.id, placeOf(one)]));
  const links = edges
    .flatMap(({ from, to, via }) =>
      via == null
        ? [[from, to]]
        : [
            [from, via],
            [via, to],
          ],
    )
    .flatMap((ids) => {
      const [from, to] = ids.map((id) => places.get(id));
      return from && to && from.kind !== to.kind ? { from, to } : [];
    });
  return {
    ...node,
    links: distinct(links),
    types: new Map(nodes.map((one) => [keyOf(placeOf(one)), one.type])),
  };
}

/** By key. The data is null for a node that is not on record then. */
export function useKnown(
  places: readonly Place[],
  at: At,
): ReadonlyMap<string, UseQueryResult<Known | null> | undefined> {
  const results = useQueries({
    queries: places.map((place) => ({
      queryKey: ['known', keyOf(place), at],
      queryFn: ({ signal }: { signal: AbortSignal }) => fetchKnown(place, at, signal),
    })),
  });
  return new Map(places.map((place, index) => [keyOf(place), results[index]]));
}
