import type { ReactNode } from 'react';
import logo from '../shell/logo.svg';
import layers from './layers.svg';

/** The frame of every page that stands before the app. */
export function Entrance({
  title,
  children,
}: {
  readonly title: string;
  readonly children: ReactNode;
}): ReactNode {
  return (
    <div className="entrance">
      <title>{`${title} · Varve`}</title>
      <header>
        <p className="brand">
          <img src={logo} alt="" width={32} height={32} />
          Varve
        </p>
        <div className="motto">
          <strong>What fed this report, on any date.</strong>
          <p>Data lineage as it was true then, and as it was known then, with the evidence for every link.</p>
        </div>
        <img className="layers" src={layers} alt="" />
      </header>
      <main>
        <div className="stack">
          <h1>{title}</h1>
          {children}
        </div>
      </main>
    </div>
  );
}
