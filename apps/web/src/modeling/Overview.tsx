import { type ReactNode, useState } from 'react';
import { useGraphql } from '../api/hooks.js';
import { graphql } from '../generated/index.js';
import { Remove } from '../ui/controls.js';
import { Empty, Loaded } from '../ui/Loaded.js';
import { Badge } from '../ui/marks.js';
import { withSameAs } from './draft.js';
import { useEditor } from './editor.js';
import { datasetAt, includes, keyOf, nameOf } from './parts.js';
import { Section } from './Section.js';

const MATCHES = graphql(`
  query SuggestedMatches($at: At) {
    stitch(at: $at) {
      matches {
        reasons
        fix {
          kind
          yaml
        }
        from {
          namespace
          name
        }
        to {
          namespace
          name
        }
      }
    }
  }
`);

const MATCHES_AT_ONCE = 10;

function Matches(): ReactNode {
  const { at, picture, change } = useEditor();
  const [size, setSize] = useState(MATCHES_AT_ONCE);
  return (
    <Loaded query={useGraphql(MATCHES, { at: { proposal: at.proposal } })}>
      {({ stitch: { matches } }) =>
        matches.length === 0 ? (
          <Empty>No two datasets look like one.</Empty>
        ) : (
          <ul className="list">
            {matches.slice(0, size).map(({ from, to, reasons, fix }, index) => {
              const node = picture.nodes.find(({ key }) => key === keyOf(datasetAt(from)));
              return (
                <li key={index} className="editor-match">
                  {[from, to].map(({ name, namespace }, end) => (
                    <div key={end}>
                      <bdi>{name}</bdi>
                      <small className="under">
                        {end === 0 ? 'written' : 'read'} in {namespace}
                      </small>
                    </div>
                  ))}
                  <small>Why: {reasons.join('; ')}</small>
                  {fix.kind === 'NAMING_RULE' && (
                    <details>
                      <summary>A naming rule would join later names too</summary>
                      <pre>{fix.yaml}</pre>
                    </details>
                  )}
                  {node && includes(node.sameAs, nameOf(to)) ? (
                    <Badge tone="good">Accepted in this draft</Badge>
                  ) : (
                    <button
                      type="button"
                      className="button small"
                      onClick={() => change((draft) => withSameAs(draft, from, to))}
                    >
                      They are the same dataset
                    </button>
                  )}
                </li>
              );
            })}
            {matches.length > size && (
              <li>
                <button
                  type="button"
                  className="button small"
                  onClick={() => setSize(size + MATCHES_AT_ONCE)}
                >
                  Show more
                </button>
              </li>
            )}
          </ul>
        )
      }
    </Loaded>
  );
}

/** The side panel while no node is picked. */
export function Overview(): ReactNode {
  const { draft, change } = useEditor();
  const defined = (['parties', 'terms'] as const).flatMap((list) =>
    draft[list].map(({ id, name }) => ({ list, id, name })),
  );
  return (
    <>
      <header className="editor-section">
        <h2>Your draft</h2>
        <ol className="editor-steps">
          <li>Add what emits no events, and bring in what is on record.</li>
          <li>
            Drag from the dot on the right of one to the dot on the left of the next. Or pick one, and connect
            it here.
          </li>
          <li>Pick each to give its fields, mappings and owners.</li>
          <li>Preview. Nothing is sent until you submit.</li>
        </ol>
      </header>
      {defined.length > 0 && (
        <Section title="Defined in this draft">
          <ul className="chosen">
            {defined.map(({ list, id, name }) => (
              <li key={`${list} ${id}`}>
                <bdi>{name}</bdi>
                <small>{id}</small>
                <Remove
                  what={name}
                  onClick={() =>
                    change((one) => ({ ...one, [list]: one[list].filter((other) => other.id !== id) }))
                  }
                />
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Section title="Suggested matches">
        <Matches />
      </Section>
    </>
  );
}
