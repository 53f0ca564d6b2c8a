// Dagre's own type declarations do not resolve under Node's rules for modules, so the part that is used is typed here.
import * as library from '@dagrejs/dagre';

export interface Placed {
  readonly width: number;
  readonly height: number;
  /** The centre, once laid out. */
  readonly x?: number;
  readonly y?: number;
}

export interface PlacedEdge extends Placed {
  readonly labelpos: 'c';
  readonly points?: readonly { readonly x: number; readonly y: number }[];
}

interface Multigraph {
  setGraph(options: Readonly<Record<string, string | number>>): void;
  setNode(key: string, node: Placed): void;
  setEdge(from: string, to: string, edge: PlacedEdge, name: string): void;
  node(key: string): Placed;
  graph(): Placed;
}

export const dagre = library as unknown as {
  readonly Graph: new (options: { multigraph: true }) => Multigraph;
  /** Writes the positions into the objects that the graph was given. */
  readonly layout: (graph: Multigraph) => void;
};
