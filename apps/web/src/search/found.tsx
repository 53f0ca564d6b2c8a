import { BookOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import type { NodeKind, PlaceFragment } from '../generated/graphql.js';
import { NodeIcon, titleOf } from '../ui/nodes.js';

export type Sought = NodeKind | 'TERM';

/** One of the two is set. */
export interface Found {
  readonly node?: PlaceFragment & { readonly type?: string | null; readonly system: string };
  readonly term?: { readonly id: string; readonly name: string; readonly definition: string };
}

export function FoundLine({ found: { node, term } }: { readonly found: Found }): ReactNode {
  return (
    <>
      {node ? <NodeIcon {...node} /> : <BookOpen aria-hidden />}
      <span>
        <bdi>{node ? titleOf(node) : term?.name}</bdi>
        <small className="under">{node?.namespace ?? term?.definition}</small>
      </span>
      <small className="nowrap">
        {!node ? 'term' : node.kind === 'FIELD' ? 'field' : (node.type ?? node.kind.toLowerCase())}
      </small>
    </>
  );
}
