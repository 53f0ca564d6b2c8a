import type { ReactNode } from 'react';
import { useGraphql } from '../../api/hooks.js';
import type { At } from '../../generated/graphql.js';
import { graphql } from '../../generated/index.js';
import { Loaded } from '../../ui/Loaded.js';
import { type GraphNode, refOf } from '../graph.js';
import { Section } from './Panel.js';

const SUGGESTIONS = graphql(`
  query GapSuggestions($of: NodeRef!, $at: At) {
    lineage(of: $of, direction: UPSTREAM, depth: 1, at: $at) {
      gaps {
        node
        suggestions {
          reasons
          from {
            namespace
            name
          }
          to {
            name
          }
          fix {
            kind
            yaml
          }
        }
      }
    }
  }
`);

/** What may close the gap at a node. */
export function Suggestions({ node, at }: { readonly node: GraphNode; readonly at: At }): ReactNode {
  return (
    <Loaded query={useGraphql(SUGGESTIONS, { of: refOf(node), at })}>
      {({ lineage }) => {
        const suggestions = lineage.gaps.find((gap) => gap.node === node.id)?.suggestions ?? [];
        return (
          suggestions.length > 0 && (
            <Section title="What may close the gap">
              {suggestions.map(({ from, to, reasons, fix }, index) => (
                <div key={index}>
                  <p>
                    {fix.kind === 'FLOW' ? (
                      <>
                        <bdi>{to.name}</bdi> may be fed by{' '}
                      </>
                    ) : (
                      'It may be the same as '
                    )}
                    <strong>
                      <bdi>{from.name}</bdi>
                    </strong>{' '}
                    in <bdi>{from.namespace}</bdi>.<small className="under">Why: {reasons.join('; ')}.</small>
                  </p>
                  <small>If so, add this to a model:</small>
                  <pre>{fix.yaml}</pre>
                </div>
              ))}
            </Section>
          )
        );
      }}
    </Loaded>
  );
}
