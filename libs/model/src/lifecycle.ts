import type { Fact } from './claim.js';
import type { NodeId } from './node.js';
import type { Statement } from './statement.js';

/**
 * The events of `by` drop the dataset, create it, or rename it to another. This holds from the first such event and
 * a repeat adds no claim, so a reader who needs to know when it last happened asks the runs of `by`.
 */
export type Lifecycle =
  | { readonly change: 'CREATE' | 'DROP'; readonly by: NodeId }
  | { readonly change: 'RENAME'; readonly by: NodeId; readonly to: NodeId };

export function lifecycleFacts({
  subject: by,
  dropped,
  created = [],
  renames,
}: Statement): Fact<'lifecycle'>[] {
  const fact = (subject: NodeId, key: string, value: Lifecycle): Fact<'lifecycle'> => ({
    subject,
    aspect: 'lifecycle',
    key,
    value,
  });
  return [
    ...dropped.map((dataset) => fact(dataset, 'drop', { change: 'DROP', by })),
    ...created.map((dataset) => fact(dataset, 'create', { change: 'CREATE', by })),
    ...renames.flatMap((link) =>
      link.from.flatMap((from) =>
        link.to.map((to) => fact(from, `rename:${to}`, { change: 'RENAME', by, to })),
      ),
    ),
  ];
}
