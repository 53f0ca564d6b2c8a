import {
  allToAll,
  type FieldLink,
  fingerprint,
  type Flow,
  flowOf,
  getOrCreate,
  isDataset,
  type Link,
  memoize,
  type NodeId,
  type Statement,
  unique,
  uniqueBy,
} from '#model';
import { isInPlace } from './flow-shape.js';
import { outputsIn, pairingOf, unexplainedIn } from './pairing.js';

/** Repeated runs make the same statements, so their flow is worked out once. */
const flowsEndingIn = memoize<Statement, Map<string, Flow>>(() => new Map());

/** The edges that these statements of one job make together. */
export function flowOfStatements(statements: readonly Statement[]): Flow {
  const distinct = uniqueBy(statements, fingerprint);
  const last = distinct.at(-1);
  if (!last) return flowOf([]);
  return getOrCreate(flowsEndingIn(last), distinct.map(fingerprint).join(), () =>
    combine(last.subject, distinct),
  );
}

function combine(subject: NodeId, statements: readonly Statement[]): Flow {
  const rebuilt = new Set(statements.flatMap((statement) => statement.rebuilt));
  const dropped = new Set(
    statements.flatMap((statement) => statement.dropped).filter((id) => !rebuilt.has(id)),
  );
  const inputs = unique(statements.flatMap((statement) => statement.inputs));
  const outputs = unique(outputsIn(statements)).filter((id) => !dropped.has(id));
  const renames = statements.flatMap((statement) => statement.renames);

  const exact = statements.flatMap((statement) => statement.exact ?? []);
  if (exact.length > 0) {
    const links = [...exact.flatMap((edges) => edges.links), ...renames];
    const fields = exact.flatMap((edges) => edges.fields);
    return flowOf([...links, ...attached(subject, inputs, outputs, links)], fields);
  }

  const written = new Set(outputs);
  const columns = fieldLinksIn(statements).filter((link) => written.has(link.to));
  const { links, provisional, evident } = pairingOf(subject, inputs, outputs, statements);
  const sourced = new Set([
    ...columns.map((link) => link.to),
    ...[...links, ...renames].flatMap(({ from, to }) => (from.length > 0 ? to : [])),
  ]);
  const unsourced = inputs.length > 0 ? [] : outputs.filter((output) => !sourced.has(output));
  const assumed = evident ? { except: [...evident, ...renames] } : undefined;
  const flow = flowOf([...links, ...allToAll(subject, [], unsourced), ...renames], columns, {
    provisional,
    assumed,
  });
  return onlyAmend(statements) && !isInPlace(flow) ? { ...flow, amends: true } : flow;
}

/** The field edges that the events state, and for their other outputs those that their SQL gives. */
function fieldLinksIn(statements: readonly Statement[]): FieldLink[] {
  const stated = statements.flatMap((statement) => statement.columns);
  const described = new Set(stated.map((link) => link.to));
  const unexplained = unexplainedIn(statements);
  const inferred = statements
    .flatMap((statement) => statement.inferred ?? [])
    .filter(({ to }) => !described.has(to))
    .map((link): FieldLink => ({
      ...link,
      oneRunOnly: true,
      ...(unexplained.has(link.to) && { coarse: [null] }),
    }));
  return [...stated, ...inferred];
}

function onlyAmend(statements: readonly Statement[]): boolean {
  const writing = statements.filter(({ outputs }) => outputs.length > 0);
  return writing.length > 0 && writing.every(({ amends }) => amends);
}

/** Datasets that the `lineage` facet leaves out stay attached to the job, with no edge between them. */
function attached(job: NodeId, inputs: NodeId[], outputs: NodeId[], links: readonly Link[]): Link[] {
  if (isDataset(job)) return [];
  const read = new Set(links.flatMap((link) => link.from));
  const written = new Set(links.flatMap((link) => link.to));
  return [
    { from: inputs.filter((input) => !read.has(input)), to: [job] },
    { from: [job], to: outputs.filter((output) => !written.has(output)) },
  ];
}
