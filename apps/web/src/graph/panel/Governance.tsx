import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useGraphql } from '../../api/hooks.js';
import type { At, NodeRef, PolicyWay } from '../../generated/graphql.js';
import { graphql } from '../../generated/index.js';
import { Loaded } from '../../ui/Loaded.js';
import { Badge } from '../../ui/marks.js';
import { NodeLink } from '../../ui/nodes.js';
import { RecordedBy } from '../../ui/records.js';
import { useHref } from '../../url/params.js';
import { Section, Some } from './Panel.js';

const GOVERNANCE = graphql(`
  query GraphGovernance($of: NodeRef!, $at: At) {
    node(of: $of, at: $at) {
      owners {
        role
        inheritedFrom
        party {
          id
          name
        }
      }
      terms {
        id
        name
        definition
      }
      controls {
        description
        frequency
        evidence
        performer {
          name
        }
        recordedBy {
          ...Record
        }
      }
      policies {
        through
        uncertain
        policy {
          id
          name
        }
        term {
          name
        }
        path {
          coarse
          node {
            ...Place
          }
        }
      }
      exceptions {
        inForce
        reason
        policy {
          id
          name
        }
      }
    }
  }
`);

const WAYS: Record<PolicyWay, string> = {
  ATTACHED: 'Attached here',
  DATASET: 'From its dataset',
  FIELD: 'From one of its fields',
  TERM: 'From a term',
  UPSTREAM: 'Inherited from upstream',
};

export function Governance({ of, at }: { readonly of: NodeRef; readonly at: At }): ReactNode {
  const href = useHref();
  return (
    <Loaded query={useGraphql(GOVERNANCE, { of, at })}>
      {({ node }) =>
        node && (
          <>
            <Section title="Owners">
              <Some items={node.owners} none="Nobody owns it.">
                {({ party, role, inheritedFrom }) => (
                  <>
                    <Link href={href('/owners', { id: party.id })}>{party.name}</Link>{' '}
                    <small>
                      {role}
                      {inheritedFrom && ` of its ${inheritedFrom.toLowerCase()}`}
                    </small>
                  </>
                )}
              </Some>
            </Section>
            <Section title="Terms">
              <Some items={node.terms} none="No term is linked.">
                {({ id, name, definition }) => (
                  <>
                    <Link href={href('/glossary', { id })}>{name}</Link>
                    <small className="under">{definition}</small>
                  </>
                )}
              </Some>
            </Section>
            {node.controls.length > 0 && (
              <Section title="Controls">
                <Some items={node.controls} none="">
                  {({ description, frequency, performer, evidence, recordedBy }) => (
                    <>
                      {description}
                      <small className="under">
                        {performer.name}, {frequency}
                        {evidence && `. Evidence: ${evidence}`}
                      </small>
                      <RecordedBy commit={recordedBy} />
                    </>
                  )}
                </Some>
              </Section>
            )}
            <Section title="Policies">
              <Some items={node.policies} none="No policy applies.">
                {({ policy, through, term, uncertain, path }) => (
                  <>
                    <Link href={href('/policies', { id: policy.id })}>{policy.name}</Link>{' '}
                    {uncertain && <Badge tone="warn">May apply</Badge>}
                    <small className="under">
                      {WAYS[through]}
                      {term && ` (${term.name})`}
                    </small>
                    {path.length > 1 && (
                      <details>
                        <summary>Its path</summary>
                        <ol className="path">
                          {path.map((step, index) => (
                            <li key={index}>
                              <NodeLink node={step.node} /> {step.coarse && <Badge>Coarse</Badge>}
                            </li>
                          ))}
                        </ol>
                      </details>
                    )}
                  </>
                )}
              </Some>
            </Section>
            {node.exceptions.length > 0 && (
              <Section title="Exceptions">
                <Some items={node.exceptions} none="">
                  {({ policy, reason, inForce }) => (
                    <>
                      <Link href={href('/policies', { id: policy.id })}>{policy.name}</Link>{' '}
                      {!inForce && <Badge tone="warn">Not in force</Badge>}
                      <small className="under">{reason}</small>
                    </>
                  )}
                </Some>
              </Section>
            )}
          </>
        )
      }
    </Loaded>
  );
}
