import type * as Polyglot from '@polyglot-sql/sdk';
import {
  canonicalName,
  type FieldLink,
  groupBy,
  type Link,
  type Mapping,
  mergeFieldLinks,
  type NamedNode,
  type NodeId,
  sortedUnique,
} from '#model';
import type { SqlWork } from '#openlineage';
import { withPlainWrites } from './plain-writes.js';
import { blurred, isDirect, type Source, spelledIn, unlistedIn } from './relation.js';
import { Script, type Write } from './script.js';
import { type Node, NotListed } from './syntax.js';

/** What an event's SQL says. */
export interface SqlReading {
  readonly fields: readonly FieldLink[];
  /** Each dataset that the SQL writes, with all that it is written from. Empty unless all of the SQL is followed. */
  readonly feeds: readonly Link[];
  /** The datasets that the SQL writes, whether or not the event lists them. */
  readonly targets: readonly NodeId[];
  /** The names of those that the event does not name at all. */
  readonly added: readonly NamedNode[];
  /** It does not parse, or has a part that may move any data, such as the call of a procedure. */
  readonly unread: boolean;
  /** It writes every output, and only updates or deletes their rows. */
  readonly amends?: boolean;
}

export const UNREAD: SqlReading = { fields: [], feeds: [], targets: [], added: [], unread: true };

const DIALECTS: Readonly<Record<string, string>> = {
  postgres: 'postgresql',
  mssql: 'tsql',
  sqlserver: 'tsql',
  synapse: 'tsql',
  sybase: 'tsql',
  mariadb: 'mysql',
  awsathena: 'athena',
};

/** MySQL runs what is in such a comment, and the parser skips it. */
const RUNNING_COMMENT = /\/\*M?!/;

export function dialectOf(parser: typeof Polyglot, name: string): Polyglot.Dialect {
  const named = DIALECTS[name.toLowerCase()] ?? name.toLowerCase();
  return Object.values(parser.Dialect).find((known: string) => known === named) ?? parser.Dialect.Generic;
}

/** Gives no edge unless all of the SQL is followed, since a part would make the rest look unrelated. */
export function infer(parser: typeof Polyglot, work: SqlWork): SqlReading {
  const dialect = dialectOf(parser, work.dialect);
  let reading = UNREAD;
  try {
    const statements = parser.parse(work.query, dialect).ast as Node[] | null | undefined;
    if (!statements) return reading;
    const script = new Script(withPlainWrites(statements), work, dialect);
    const targets = sortedUnique(script.targets().map(({ id }) => id));
    reading = { ...reading, targets, added: script.tables.added };
    if (script.hasUnknownStatements() || RUNNING_COMMENT.test(work.query)) return reading;
    const writes = script.writes();
    return { ...reading, ...edgesOf(writes, work), unread: false, amends: onlyAmend(writes, work) };
  } catch (error) {
    // SQL that is not followed, or on which the parser itself fails, leaves the coarse edges.
    return { ...reading, unread: !(error instanceof NotListed) };
  }
}

function onlyAmend(writes: readonly Write[], { outputs }: SqlWork): boolean {
  const targets = new Set(writes.map(({ target }) => target.id));
  const writesAll = writes.length > 0 && outputs.every(({ id }) => targets.has(id));
  return writesAll && writes.every(({ effect }) => effect !== 'adds');
}

interface Dependency {
  readonly source: Source;
  readonly target: NodeId;
  /** Null for the whole of the target. */
  readonly field: string | null;
}

function edgesOf(writes: readonly Write[], work: SqlWork): Pick<SqlReading, 'fields' | 'feeds'> {
  const read = new Set(work.inputs.map(({ id }) => id));
  const dependencies = writes
    .flatMap(dependenciesOf)
    .filter((one) => one.source.dataset !== one.target || read.has(one.target) || movesAValue(one));
  const byTarget = groupBy(dependencies, ({ target }) => target);
  const isListed = schemaLookUp(work);
  const links = dependencies.flatMap((dependency) => fieldLinksOf(dependency, isListed));
  // SQL that only clears rows away leaves open how the run, or an earlier one, filled the table.
  const filled = new Set(writes.flatMap(({ target, effect }) => (effect === 'deletes' ? [] : target.id)));
  return {
    fields: mergeFieldLinks(links.map((link) => (filled.has(link.to) ? link : { ...link, coarse: [null] }))),
    feeds: sortedUnique(writes.map(({ target }) => target.id)).map((target) => ({
      from: sortedUnique((byTarget.get(target) ?? []).map(({ source }) => source.dataset)),
      to: [target],
    })),
  };
}

function dependenciesOf({ target, rows }: Write): Dependency[] {
  const into = (field: string | null, sources: readonly Source[]): Dependency[] =>
    sources.map((source) => ({ source, target: target.id, field }));
  return [
    ...rows.columns.flatMap(({ name, sources }) => {
      // The database names an output that has no alias.
      if (name === null) return into(null, blurred(sources));
      return into(spelledIn(target.columns, name) ?? canonicalName(name), sources);
    }),
    ...into(null, [...blurred(unlistedIn(rows)), ...rows.shapers]),
  ];
}

/** UPDATE and MERGE always read their target. That is an edge only where one of its columns fills another. */
function movesAValue({ source, field }: Dependency): boolean {
  return source.kind === 'field' && isDirect(source.use) && field !== null && field !== source.field;
}

type IsListed = (dataset: NodeId, field: string) => boolean;

function schemaLookUp({ inputs, outputs }: SqlWork): IsListed {
  const listed = new Set(
    [...inputs, ...outputs].flatMap(({ id, columns, nestedFields }) =>
      [...columns, ...nestedFields].map((field) => id + field),
    ),
  );
  return (dataset, field) => listed.has(dataset + field);
}

function fieldLinksOf({ source, target, field }: Dependency, isListed: IsListed): FieldLink[] {
  const ends = { from: source.dataset, to: target };
  if (source.kind !== 'field')
    return source.kind === 'unknown' ? [{ ...ends, mappings: [], coarse: [field] }] : [];
  const how = [{ direct: isDirect(source.use), subtype: source.use }];
  const mapping: Mapping = { from: source.field, to: field, how, inferred: true };
  const isSpelled = isListed(source.dataset, source.field) && (field === null || isListed(target, field));
  return [{ ...ends, mappings: [isSpelled ? mapping : { ...mapping, anyCase: true }] }];
}
