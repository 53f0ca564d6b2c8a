import type { Lifecycle } from './aspects.js';
import type { Fact } from './claim.js';
import type { NodeId } from './node.js';
import type { Statement } from './statement.js';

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
