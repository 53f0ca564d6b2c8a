import { type ReactNode, useId } from 'react';

interface Props {
  readonly title: string;
  /** A line under the title. */
  readonly lead?: ReactNode;
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

/** `full` fills the window and does not scroll, for a canvas. */
export function Page({
  title,
  lead,
  actions,
  full = false,
  children,
}: Props & { readonly full?: boolean }): ReactNode {
  return (
    <div className={full ? 'page full' : 'page'}>
      <title>{`${title} · Varve`}</title>
      <header className="page-head">
        <div>
          <h1>{title}</h1>
          {lead && <div className="lead">{lead}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function Card({ title, lead, actions, children }: Props): ReactNode {
  const heading = useId();
  return (
    <section className="card" aria-labelledby={heading}>
      <header className="card-head">
        <div>
          <h2 id={heading}>{title}</h2>
          {lead && <div className="lead">{lead}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </section>
  );
}
