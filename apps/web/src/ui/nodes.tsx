import {
  Cog,
  Columns3,
  Database,
  FileChartColumn,
  FileInput,
  FileSpreadsheet,
  Hand,
  type LucideIcon,
  Server,
  Table2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { NodeKind, NodeRef } from '../generated/graphql.js';
import { nodeParams, type Params, useHref } from '../url/params.js';

const ICONS = new Map<string, LucideIcon>([
  ['report', FileChartColumn],
  ['spreadsheet', FileSpreadsheet],
  ['file-feed', FileInput],
  ['table', Table2],
  ['mainframe-dataset', Server],
  ['manual-process', Hand],
]);

export function NodeIcon({
  kind,
  type,
}: {
  readonly kind?: NodeKind | null;
  readonly type?: string | null;
}): ReactNode {
  const Icon = kind === 'FIELD' ? Columns3 : (ICONS.get(type ?? '') ?? (kind === 'JOB' ? Cog : Database));
  return <Icon aria-hidden />;
}

export function titleOf({ name, field }: Pick<NodeRef, 'name' | 'field'>): string {
  return field == null ? name : `${name} › ${field}`;
}

interface Props {
  readonly node: NodeRef;
  readonly withNamespace?: boolean;
  /** Such as another moment. */
  readonly params?: Params;
}

/** Opens the node in the graph. */
export function NodeLink({ node, withNamespace = false, params }: Props): ReactNode {
  const href = useHref();
  return (
    <>
      <Link href={href('/graph', { ...nodeParams(node), ...params })} title={node.namespace ?? undefined}>
        <bdi>{titleOf(node)}</bdi>
      </Link>
      {withNamespace && <small className="under">{node.namespace}</small>}
    </>
  );
}
