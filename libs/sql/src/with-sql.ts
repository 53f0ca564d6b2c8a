import { byText, type FieldLink, mergeFieldLinks, sortedUnique, type Statement } from '#model';
import type { SqlWork } from '#openlineage';
import type { SqlReading } from './infer.js';
import { keyOf } from './syntax.js';

/** An event's statement with what its SQL says. */
export function withSql(statement: Statement, work: SqlWork, reading: SqlReading): Statement {
  const { fields, feeds, targets, added, unread, amends } = reading;
  const listed = new Set([...statement.outputs, ...statement.dropped]);
  const unlisted = targets.filter((id) => !listed.has(id));
  const named = new Set(statement.nodes.map(({ id }) => id));
  const nodes = [...statement.nodes, ...added.filter(({ id }) => !named.has(id))];
  const described = new Set(statement.columns.map(({ to }) => to));
  const inferred = fields.filter(({ to }) => !described.has(to));
  return {
    ...statement,
    columns: completed(statement.columns, work, reading),
    ...(unlisted.length > 0 && {
      nodes: nodes.sort((a, b) => byText(a.id, b.id)),
      outputs: sortedUnique([...statement.outputs, ...unlisted]),
      unlisted,
    }),
    ...(inferred.length > 0 && { inferred }),
    ...(feeds.length > 0 && { feeds }),
    ...(unread && { unreadSql: true }),
    ...(amends && { amends }),
  };
}

/** Where the SQL traces a field whose stated source was a common table expression, that replaces its coarse mark. */
function completed(
  columns: readonly FieldLink[],
  { outputs }: SqlWork,
  { fields }: SqlReading,
): readonly FieldLink[] {
  return outputs.reduce((links, { id, untraced }) => {
    const traced = fields.filter(({ to }) => to === id);
    if (untraced.length === 0 || !links.some(({ to }) => to === id)) return links;
    if (traced.length === 0 || traced.some(({ coarse }) => coarse)) return links;
    const wanted = new Set(untraced.map(keyOf));
    const found = traced.map((link) => ({
      ...link,
      mappings: link.mappings.filter(({ to }) => to !== null && wanted.has(keyOf(to))),
    }));
    const sources = new Set(traced.map(({ from }) => from));
    const stated = links.map((link) =>
      link.to === id && sources.has(link.from) ? { ...link, coarse: [] } : link,
    );
    return mergeFieldLinks([...stated, ...found]);
  }, columns);
}
