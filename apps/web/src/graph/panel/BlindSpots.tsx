import type { ReactNode } from 'react';
import { useGraphql } from '../../api/hooks.js';
import type { At } from '../../generated/graphql.js';
import { graphql } from '../../generated/index.js';
import { Loaded } from '../../ui/Loaded.js';
import { type GraphNode, refOf } from '../graph.js';
import { Section } from './Panel.js';

const BLIND_SPOTS = graphql(`
  query BlindSpots($of: NodeRef!, $at: At) {
    lineage(of: $of, direction: UPSTREAM, depth: 1, at: $at) {
      blindSpots {
        id
        description
        node {
          namespace
          name
        }
        accepted {
          reason
          by {
            name
          }
        }
      }
    }
  }
`);

export function BlindSpots({ node, at }: { readonly node: GraphNode; readonly at: At }): ReactNode {
  return (
    <Loaded query={useGraphql(BLIND_SPOTS, { of: refOf(node), at })}>
      {({ lineage }) => {
        const own = lineage.blindSpots.filter(
          (spot) => spot.node.namespace === node.namespace && spot.node.name === node.name,
        );
        return (
          own.length > 0 && (
            <Section title="Blind spots">
              {own.map(({ id, description, accepted }) => (
                <p key={id}>
                  {description}
                  <small className="under">
                    {accepted
                      ? `Accepted by ${accepted.by?.name ?? 'a person who has left'}: ${accepted.reason}`
                      : `Nobody has accepted it. Its id is ${id}.`}
                  </small>
                </p>
              ))}
            </Section>
          )
        );
      }}
    </Loaded>
  );
}
