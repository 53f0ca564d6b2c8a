import type { Fact } from './claim.js';
import { byText, sortedUnique, uniqueBy } from './collections.js';
import { type FieldLink, type Link, mergeFieldLinks } from './flow.js';
import { inCase, type Spelling } from './naming.js';
import type { NamedNode, NodeId } from './node.js';
import { settle, type Statement, type Withdrawal } from './statement.js';

/** The statement that the event would have made had it used these spellings; itself where none differs. */
export function respell(
  statement: Statement,
  spellingOf: (node: NamedNode) => NamedNode & Spelling,
): Statement {
  const spellings = new Map(statement.nodes.map((node) => [node.id, spellingOf(node)]));
  if ([...spellings].every(([given, { id, fieldCase }]) => given === id && !fieldCase)) return statement;

  const id = (given: NodeId): NodeId => spellings.get(given)?.id ?? given;
  const ids = (given: readonly NodeId[]): NodeId[] => sortedUnique(given.map(id));
  const field = (dataset: NodeId, name: string): string => inCase(name, spellings.get(dataset)?.fieldCase);
  const links = (given: readonly Link[]): Link[] =>
    given.map(({ from, to }) => ({ from: ids(from), to: ids(to) }));
  const fieldLinks = (given: readonly FieldLink[]): FieldLink[] =>
    mergeFieldLinks(
      given.map(({ from, to, mappings, coarse, oneRunOnly }) => ({
        oneRunOnly,
        coarse: coarse?.map((one) => one && field(to, one)),
        from: id(from),
        to: id(to),
        mappings: mappings.map((one) => ({
          ...one,
          from: field(from, one.from),
          to: one.to && field(to, one.to),
        })),
      })),
    );
  const fact = (given: Fact | Withdrawal): (Fact | Withdrawal)[] => {
    const subject = id(given.subject);
    if (given.value === null) return [{ ...given, subject }];
    if (given.aspect === 'parent') {
      const job = id(given.value.job);
      return job === subject ? [] : [{ ...given, subject, value: { ...given.value, job } }];
    }
    if (given.aspect === 'alias') {
      const node = id(given.value.node);
      const table = given.value.table && id(given.value.table);
      return node === subject
        ? []
        : [{ ...given, subject, key: node, value: { node, ...(table && { table }) } }];
    }
    if (given.aspect === 'calculation') {
      const formulas = given.value.formulas.map((one) =>
        one.field === undefined ? one : { ...one, field: field(given.subject, one.field) },
      );
      return [{ ...given, subject, value: { formulas } }];
    }
    if (given.aspect !== 'schema') return [{ ...given, subject }];
    const fields = given.value.fields.map((one) => ({ ...one, name: field(given.subject, one.name) }));
    return [{ ...given, subject, value: { ...given.value, fields } }];
  };

  const { exact, guessed, inferred, facets, ...rest } = statement;
  return {
    ...rest,
    respelled: true,
    subject: id(statement.subject),
    nodes: uniqueBy(spellings.values(), (node) => node.id)
      .map(({ fieldCase, ...node }) => node)
      .sort((a, b) => byText(a.id, b.id)),
    inputs: ids(statement.inputs),
    outputs: ids(statement.outputs),
    dropped: ids(statement.dropped),
    rebuilt: ids(statement.rebuilt),
    ...(statement.created && { created: ids(statement.created) }),
    ...(statement.unfilled && { unfilled: ids(statement.unfilled) }),
    renames: links(statement.renames),
    columns: fieldLinks(statement.columns),
    facts: settle(statement.facts.flatMap(fact)),
    ...(exact && { exact: { links: links(exact.links), fields: fieldLinks(exact.fields) } }),
    ...(guessed && { guessed: { links: links(guessed.links), fields: fieldLinks(guessed.fields) } }),
    ...(inferred && { inferred: fieldLinks(inferred) }),
    ...(statement.feeds && { feeds: links(statement.feeds) }),
    ...(statement.unlisted && { unlisted: ids(statement.unlisted) }),
  };
}
