import { type FieldLink, type Mapping, mergeFieldLinks } from '#model';
import type { SqlTable, SqlWork } from '#openlineage';
import { checkForPitfalls } from './pitfalls.js';
import { aliased, as, type Node, type Select } from './syntax.js';
import { columnOf, datasetFor, type Parser, type Source, Tracer } from './tracer.js';
import { NotFollowed, type Write, writesOf } from './writes.js';

const DIALECTS: Readonly<Record<string, string>> = {
  postgres: 'postgresql',
  mssql: 'tsql',
  sqlserver: 'tsql',
  awsathena: 'athena',
};

/** Gives nothing unless all of the SQL is understood, since a part would make the rest look unrelated. */
export function infer(parser: Parser, work: SqlWork): FieldLink[] {
  const named = DIALECTS[work.dialect.toLowerCase()] ?? work.dialect.toLowerCase();
  const dialect =
    Object.values(parser.Dialect).find((known: string) => known === named) ?? parser.Dialect.Generic;
  try {
    const statements = parser.parse(work.query, dialect).ast as Node[] | null | undefined;
    const writes = (statements ?? []).flatMap(writesOf);
    const tracer = new Tracer(parser, dialect, [...work.inputs, ...work.outputs]);
    // Beside a statement that writes, a bare query is only a check.
    const real = writes.length > 1 ? writes.filter(({ table }) => table !== null) : writes;
    return mergeFieldLinks(real.flatMap((write) => linksOf(write, work, tracer)));
  } catch {
    // SQL that is not followed, or on which the parser itself fails, leaves the coarse edge.
    return [];
  }
}

function linksOf(
  { table, query, columns }: Write,
  { inputs, outputs }: SqlWork,
  tracer: Tracer,
): FieldLink[] {
  const target = table === null ? outputs.length === 1 && outputs[0] : datasetFor(table, outputs);
  if (!target) throw new NotFollowed("the target is not among the event's outputs");
  checkForPitfalls(query);
  const fillsNone = typeof columns !== 'string' && columns.length === 0;
  const traced = fillsNone ? [] : tracer.outputsOf(columns === 'named' ? query : withDistinctNames(query));
  const names = columnsFilled(
    columns,
    target,
    traced.map(([name]) => name),
  );
  const link = ({ dataset, field, how }: Source, to: string | null): FieldLink => ({
    from: dataset,
    to: target.id,
    mappings: [{ from: field, to, how, inferred: true }],
  });
  return [
    ...traced.flatMap(([, sources], index) =>
      sources.map((source) => link(source, columnOf(target, names[index] ?? ''))),
    ),
    ...tracer.shapersOf(query).map((source) => link(source, null)),
  ].filter(({ from, mappings }) => inputs.some(({ id }) => id === from) || mappings.some(movesAValue));
}

/** UPDATE and MERGE always read their target. That is an edge only where one of its columns fills another. */
function movesAValue({ from, to }: Mapping): boolean {
  return to !== null && to !== from;
}

function columnsFilled(columns: Write['columns'], target: SqlTable, outputs: string[]): readonly string[] {
  const names = columns === 'named' ? outputs : columns === 'in order' ? target.columns : columns;
  if (names.length !== outputs.length) throw new NotFollowed('the columns that it fills are not known');
  return names;
}

/** Outputs that go by position may have no name, or the same one twice. */
function withDistinctNames(query: Node): Node {
  const body = as<Select>(query, 'select');
  if (body) {
    const named = (expression: Node): boolean => 'alias' in expression || 'star' in expression;
    return {
      select: {
        ...body,
        expressions: body.expressions.map((one, index) =>
          named(one) ? one : aliased(one, `varve_${index}`),
        ),
      },
    };
  }
  const [kind = ''] = Object.keys(query);
  const operation = query[kind] as { left?: Node; right?: Node };
  if (!operation.left || !operation.right) return query;
  return {
    [kind]: {
      ...operation,
      left: withDistinctNames(operation.left),
      right: withDistinctNames(operation.right),
    },
  };
}
