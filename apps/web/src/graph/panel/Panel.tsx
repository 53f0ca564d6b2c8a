import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { Badge, words } from '../../ui/marks.js';
import { useQueryString } from '../../url/params.js';
import { edgeId, type Graph, type GraphEdge } from '../graph.js';
import { selecting } from '../view.js';

interface Props {
  readonly title: string;
  readonly lead?: ReactNode;
  readonly children: ReactNode;
}

export function Panel({ title, lead, children }: Props): ReactNode {
  const [, change] = useQueryString();
  const heading = useId();
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    // The button that led here went with the panel before.
    if (document.activeElement === document.body) panel.current?.focus();
  }, []);
  const close = (): void => {
    document.querySelector<SVGElement>('.graph-drawing .box[tabindex="0"]')?.focus({ preventScroll: true });
    change(selecting({ select: 'none' }));
  };
  return (
    <aside
      ref={panel}
      className="graph-panel"
      aria-labelledby={heading}
      tabIndex={-1}
      onKeyDown={({ key }) => key === 'Escape' && close()}
    >
      <header>
        <div>
          <h2 id={heading}>{title}</h2>
          {lead && <small className="under">{lead}</small>}
        </div>
        <button
          type="button"
          className="button small quiet icon"
          aria-label="Close the panel"
          onClick={close}
        >
          <X aria-hidden />
        </button>
      </header>
      {children}
    </aside>
  );
}

export function Section({ title, children }: Props): ReactNode {
  return (
    <section>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

const FIRST = 12;

/** A list that starts short. */
export function Some<Item>({
  items,
  none,
  children,
}: {
  readonly items: readonly Item[];
  readonly none: string;
  readonly children: (item: Item) => ReactNode;
}): ReactNode {
  const [size, setSize] = useState(FIRST);
  if (items.length === 0) return <p className="muted">{none}</p>;
  return (
    <>
      <ul>
        {items.slice(0, size).map((item, index) => (
          <li key={index}>{children(item)}</li>
        ))}
      </ul>
      {items.length > size && (
        <button type="button" className="button small more" onClick={() => setSize(size + 100)}>
          Show more ({(items.length - size).toLocaleString('en-US')} left)
        </button>
      )}
    </>
  );
}

export function EdgeBadges({ edge }: { readonly edge: GraphEdge }): ReactNode {
  return (
    <span className="row tight">
      {edge.origins.map((origin) => (
        <Badge key={origin}>{words(origin)}</Badge>
      ))}
      {edge.provisional && <Badge tone="warn">Provisional</Badge>}
      {edge.ended && <Badge tone="warn">Ended</Badge>}
      {edge.change && <Badge tone="info">{words(edge.change)}</Badge>}
    </span>
  );
}

interface EdgesProps {
  readonly graph: Graph;
  readonly edges: readonly GraphEdge[];
  /** A node that goes without saying. */
  readonly known?: string;
}

/** Edges to open, which is how the keyboard reaches them. */
export function Edges({ graph, edges, known }: EdgesProps): ReactNode {
  const [, change] = useQueryString();
  const nameOf = (id: string): string => graph.nodes.get(id)?.name ?? '';
  const titleOf = ({ from, to }: GraphEdge): string =>
    to === known
      ? `From ${nameOf(from)}`
      : from === known
        ? `To ${nameOf(to)}`
        : `${nameOf(from)} → ${nameOf(to)}`;
  return (
    <Some items={edges} none="None in this graph.">
      {(edge) => (
        <button type="button" className="pick" onClick={() => change(selecting({ edge: edgeId(edge) }))}>
          <span>
            {titleOf(edge)}
            {edge.via && edge.via !== known && <small className="under">by {nameOf(edge.via)}</small>}
          </span>
          <EdgeBadges edge={edge} />
        </button>
      )}
    </Some>
  );
}
