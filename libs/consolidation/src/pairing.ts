import { allToAll, type Link, type NodeId, type Statement } from '#model';

export interface Pairing {
  readonly links: readonly Link[];
  readonly provisional: readonly Link[];
  /** Where the run has several inputs and several outputs, those of the links that its SQL gives. */
  readonly evident: readonly Link[] | null;
}

/**
 * Which of a run's inputs feed which of its outputs. Every input feeds every output unless the run's SQL or its
 * column lineage says otherwise. The edges that column lineage itself names are not among these.
 */
export function pairingOf(
  job: NodeId,
  inputs: readonly NodeId[],
  outputs: readonly NodeId[],
  statements: readonly Statement[],
): Pairing {
  const written = new Set(outputs);
  const understood = statements
    .flatMap((statement) => statement.feeds ?? [])
    .filter(({ to }) => to.every((output) => written.has(output)));
  const unknown = unexplainedIn(statements);
  const feeds = understood.filter(({ to }) => !to.some((output) => unknown.has(output)));
  const settled = new Set(feeds.flatMap(({ to }) => to));
  const placed = new Set(understood.flatMap(({ from }) => from));
  const unplaced = inputs.filter((input) => !placed.has(input));
  const described = new Set(statements.flatMap(({ columns }) => columns.map(({ to }) => to)));
  const others = outputs.filter((output) => !settled.has(output));
  const doubted = [
    { from: unplaced, to: [...settled] },
    { from: inputs, to: others.filter((output) => described.has(output)) },
  ];
  const open = others.filter((output) => !described.has(output));
  const fed = new Set(feeds.flatMap(({ from, to }) => (from.length + unplaced.length > 0 ? to : [])));
  const unfed = { from: [job], to: [...settled].filter((output) => !fed.has(output)) };
  const links = [
    ...feeds,
    ...(outputs.length === 0 ? allToAll(job, inputs, []) : [{ from: inputs, to: open }]),
    unfed,
  ];
  // Whatever a run with one output reads, it reads for that output.
  if (outputs.length < 2) return { links: [...links, ...doubted], provisional: [], evident: null };
  return { links, provisional: doubted, evident: inputs.length > 1 ? [...feeds, unfed] : null };
}

/**
 * The outputs that may have been written from any input, whatever the run's other SQL says. Some of their SQL was not
 * understood, or the producer says that it missed a part of the run.
 */
export function unexplainedIn(statements: readonly Statement[]): Set<NodeId> {
  const isIncomplete = statements.some(({ incomplete }) => incomplete);
  const doubtful = statements.filter((one) => isIncomplete || (one.unreadSql && one.inputs.length > 0));
  return new Set(doubtful.flatMap(({ outputs }) => outputs));
}

/**
 * The outputs of a run's events. A target that only one event's SQL names gives way to an output of the same short
 * name in another event, as when a START lists no output and the COMPLETE lists the table's folder.
 */
export function outputsIn(statements: readonly Statement[]): NodeId[] {
  return statements.flatMap((statement) => {
    const { inputs, outputs, unlisted = [] } = statement;
    if (unlisted.length === 0) return outputs;
    const own = new Set(outputs);
    const elsewhere = new Set(
      statements.flatMap((other) => {
        const listed = other.outputs.filter((id) => !own.has(id) && !other.unlisted?.includes(id));
        return shortNamesOf(listed, other);
      }),
    );
    const givesWay = (id: NodeId): boolean =>
      !inputs.includes(id) && shortNamesOf([id], statement).some((name) => elsewhere.has(name));
    const replaced = new Set(unlisted.filter(givesWay));
    return outputs.filter((id) => !replaced.has(id));
  });
}

/** The last part of each of these datasets' names and aliases. */
function shortNamesOf(ids: readonly NodeId[], { nodes, facts }: Statement): string[] {
  const wanted = new Set(ids);
  const aliases = facts.flatMap((fact) =>
    fact.aspect === 'alias' && fact.value && wanted.has(fact.subject) ? fact.value.node : [],
  );
  for (const alias of aliases) wanted.add(alias);
  return nodes.flatMap(({ id, name }) => (wanted.has(id) ? name.toLowerCase().split(/[./]/).slice(-1) : []));
}
