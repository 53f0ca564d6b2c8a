/**
 * The rules that turn runs into flows, in the slowest and plainest way: sets of edges, worked out from
 * all the events each time. It shares no code with the server, so that each can catch the other out.
 */

export interface Mention {
  name: string;
  schema?: string[];
  /** These three are for outputs. */
  change?: 'CREATE' | 'DROP' | 'RENAME';
  renamedFrom?: string;
  columnsFrom?: string[];
}

/** An event. Times are in milliseconds. */
export interface Report {
  job: string;
  at: number;
  type: (typeof TYPES)[number];
  runId: string;
  parent?: string;
  inputs: Mention[];
  outputs: Mention[];
  streaming?: boolean;
  extractionFailed?: boolean;
}

/** A null end is the job itself. `column` marks the field edge that lies under a dataset edge. */
interface Edge {
  from: string | null;
  to: string | null;
  column?: boolean;
  /** The output's column lineage leaves this input out. */
  doubtful?: boolean;
}

interface Spell {
  edge: Edge;
  job: string;
  origin: 'OBSERVED' | 'DECLARED';
  provisional: boolean;
  start: number;
  end: number;
}

type Flow = Edge[];
type Run = ReturnType<typeof runOf>;

const TYPES = ['START', 'OTHER', 'RUNNING', 'COMPLETE', 'FAIL', 'ABORT', 'JOB'] as const;
const MINUTE = 60_000;
const SIX_HOURS = 360 * MINUTE;

const compare = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);
const unique = <T>(items: T[]) => [...new Set(items)];
const inOrder = (reports: Report[]) =>
  reports.toSorted((a, b) => a.at - b.at || TYPES.indexOf(a.type) - TYPES.indexOf(b.type));

function groups<T>(items: T[], keyOf: (item: T) => string) {
  return unique(items.map(keyOf)).map((key) => items.filter((item) => keyOf(item) === key));
}

const sameEdge = (a: Edge, b: Edge) =>
  a.from === b.from && a.to === b.to && a.column === b.column && !a.doubtful === !b.doubtful;
const reads = (flow: Flow) => unique(flow.flatMap(({ from }) => from ?? [])).sort();
const writes = (flow: Flow) => unique(flow.flatMap(({ to }) => to ?? [])).sort();
const datasets = (flow: Flow) => [...reads(flow), ...writes(flow)];
const oneSided = (flow: Flow) => reads(flow).length === 0 || writes(flow).length === 0;
const meet = (a: string[], b: string[]) => a.some((name) => b.includes(name));

/** Rule 2. */
function edgesOf(reports: Report[]): Flow {
  const inputs = unique(reports.flatMap((report) => report.inputs.map(({ name }) => name)));
  const mentions = reports.flatMap((report) => report.outputs);
  const outputs = unique(mentions.map(({ name }) => name)).filter((name) => {
    const changes = mentions.flatMap((mention) => (mention.name === name && mention.change) || []);
    return changes.length === 0 || changes.some((change) => change !== 'DROP');
  });
  const edges: Flow = inputs.flatMap((from) =>
    outputs.map((to) => {
      const named = mentions.flatMap(
        ({ name, change, columnsFrom }) => (name === to && change !== 'DROP' && columnsFrom) || [],
      );
      const isRenamed = mentions.some(({ name, renamedFrom }) => name === to && renamedFrom === from);
      return {
        from,
        to,
        doubtful: outputs.length > 1 && named.length > 0 && !named.includes(from) && !isRenamed,
      };
    }),
  );
  for (const { name: to, columnsFrom = [], renamedFrom } of mentions) {
    if (!outputs.includes(to)) continue;
    for (const from of columnsFrom) edges.push({ from, to }, { from, to, column: true });
    if (renamedFrom) edges.push({ from: renamedFrom, to });
  }
  return [
    ...edges,
    ...inputs.filter((name) => !reads(edges).includes(name)).map((from) => ({ from, to: null })),
    ...outputs.filter((name) => !writes(edges).includes(name)).map((to) => ({ from: null, to })),
  ];
}

function runOf(reports: Report[]) {
  const failed = reports.some(({ type }) => type === 'FAIL' || type === 'ABORT');
  return {
    reports,
    id: reports[0].runId,
    began: reports[0].at,
    lastHeard: reports.at(-1)!.at,
    succeeded: failed ? undefined : reports.find(({ type }) => type === 'COMPLETE')?.at,
    parent: reports.flatMap(({ parent }) => parent ?? []).sort()[0] as string | undefined,
    streaming: reports.some(({ streaming }) => streaming),
    extractionFailed: reports.some(({ extractionFailed }) => extractionFailed),
    edges: edgesOf(reports),
  };
}

/** Rule 1. Runs with no edge say nothing, and are left out. */
function runsOf(reports: Report[]): Run[] {
  const runs: Report[][] = [];
  for (const sameId of groups(reports, ({ runId }) => runId)) {
    runs.push([]);
    for (const report of inOrder(sameId)) {
      const end = runs.at(-1)!.findLast(({ type }) => ['COMPLETE', 'FAIL', 'ABORT'].includes(type));
      if (report.type === 'START' && end && report.at > end.at + MINUTE) runs.push([]);
      runs.at(-1)!.push(report);
    }
  }
  return runs
    .map(runOf)
    .filter(({ edges }) => edges.length > 0)
    .sort((a, b) => a.began - b.began || compare(a.id, b.id));
}

/** Rule 3. */
function executionsOf(runs: Run[]) {
  const executions: { at: number; parent?: string; runs: Run[] }[] = [];
  const successful = runs
    .filter((run) => !run.streaming && run.succeeded !== undefined)
    .sort((a, b) => a.succeeded! - b.succeeded! || compare(a.id, b.id));
  for (const run of successful) {
    const joined = executions.find(
      ({ at, parent }) => parent !== undefined && parent === run.parent && run.succeeded! - at <= SIX_HOURS,
    );
    if (joined) joined.runs.push(run);
    else executions.push({ at: run.succeeded!, parent: run.parent, runs: [run] });
  }
  return executions;
}

const has = (flow: Flow, edge: Edge) => flow.some((other) => sameEdge(other, edge));
const sameFlow = (a: Flow, b: Flow) => a.every((edge) => has(b, edge)) && b.every((edge) => has(a, edge));
const touchesJob = (flow: Flow) => flow.some(({ from, to }) => from === null || to === null);
const inPlace = (flow: Flow) => !touchesJob(flow) && reads(flow).every((name) => writes(flow).includes(name));

/** The datasets that a flow writes from other inputs. */
function rewrites(flow: Flow) {
  const throughJob = flow.some(({ to }) => to === null);
  return inPlace(flow)
    ? []
    : writes(flow.filter(({ from, to }) => from !== to && (from !== null || throughJob)));
}

/** Rule 3: runs keep their own flows, but those that only read are joined to those that only write. */
function flowsOf(runs: Run[], replace: boolean): Flow[] {
  const flows = runs.map((run) => run.edges);
  if (replace) return [flows.flat()];
  const attached = flows.filter(touchesJob).flat();
  const joins = attached.some(({ from }) => from === null) && attached.some(({ to }) => to === null);
  return joins ? [...flows.filter((flow) => !touchesJob(flow)), attached] : flows;
}

/** Rules 4 and 5, and `runs: replace`: the live flows after one more execution. */
function after(live: Flow[], flows: Flow[], incomplete: boolean, replace: boolean): Flow[] {
  const named = live.filter((old) => !oneSided(old)).flatMap(datasets);
  const isLive = (flow: Flow) => live.some((old) => sameFlow(old, flow));
  const shown = flows.filter(
    (flow) => isLive(flow) || !oneSided(flow) || !datasets(flow).every((name) => named.includes(name)),
  );
  if (incomplete) {
    const added = shown.map((flow) =>
      flow.filter((edge) => !has(live.flat(), edge) && !has(live.flat(), { ...edge, doubtful: false })),
    );
    // A field edge cannot be had without the edge between its datasets.
    const whole = added.map((edges) => edges.flatMap((edge) => [edge, { ...edge, column: undefined }]));
    return [...live, ...whole].filter((kept) => kept.length > 0);
  }
  if (replace) {
    const replaces = (flow: Flow, old: Flow) =>
      (oneSided(old) || !oneSided(flow)) &&
      (meet(writes(old), writes(flow)) ||
        (reads(flow).length > 0 && reads(old).join() === reads(flow).join()) ||
        (oneSided(old) && meet(datasets(old), datasets(flow))));
    return [...live.filter((old) => !shown.some((flow) => replaces(flow, old))), ...shown];
  }
  const repeats = (flow: Flow, old: Flow) =>
    sameFlow(
      flow,
      writes(flow).length > 0 ? old.filter(({ to }) => flow.some((edge) => edge.to === to)) : old,
    );
  const fresh = shown.filter((flow) => !live.some((old) => repeats(flow, old)));
  const remains = (old: Flow) => {
    const shownAgain = shown.filter((flow) => repeats(flow, old)).flatMap(writes);
    const ending = (inPlace(old) ? fresh : shown).flatMap(rewrites);
    return old.filter(({ to }) => to === null || shownAgain.includes(to) || !ending.includes(to));
  };
  return [...live.map(remains), ...fresh].filter((kept) => kept.length > 0);
}

/** Rule 7: when a run first writes a dataset from other inputs, if it does. */
function firstWriteOf(run: Run, name: string) {
  if (!run.streaming)
    return run.succeeded !== undefined && rewrites(run.edges).includes(name) ? run.began : Infinity;
  const writing = run.reports.find((_, seen) =>
    rewrites(edgesOf(run.reports.slice(0, seen + 1))).includes(name),
  );
  return writing?.at ?? Infinity;
}

function spellsOf(job: string, reports: Report[], replace: boolean): Spell[] {
  const spells: Spell[] = [];
  const hold = (edges: Flow, start: number, end: number, more: Partial<Spell> = {}) => {
    if (start >= end) return;
    for (const edge of edges) {
      spells.push({
        edge,
        job,
        origin: 'OBSERVED',
        provisional: edge.doubtful ?? false,
        start,
        end,
        ...more,
      });
    }
  };

  const runs = runsOf(reports.filter(({ type }) => type !== 'JOB'));
  const executions = executionsOf(runs);
  let live: Flow[] = [];
  executions.forEach(({ at, runs }, index) => {
    const incomplete =
      runs.some((run) => run.extractionFailed) || runs.length < (executions[index - 1]?.runs.length ?? 0);
    live = after(live, flowsOf(runs, replace), incomplete, replace);
    hold(live.flat(), at, executions[index + 1]?.at ?? Infinity);
  });

  runs.forEach((run, index) => {
    // Rule 6.
    if (!run.streaming)
      return hold(run.edges, run.began, executions[0]?.at ?? Infinity, { provisional: true });
    // Rule 7.
    const later = runs.slice(index + 1);
    const endOf = ({ to }: Edge) => {
      const replacedAt = later.map((other) =>
        replace || to === null ? other.began : firstWriteOf(other, to),
      );
      return Math.max(Math.min(...replacedAt), run.lastHeard);
    };
    run.reports.forEach(({ at }, seen) => {
      for (const edge of edgesOf(run.reports.slice(0, seen + 1)))
        hold([edge], at, run.reports[seen + 1]?.at ?? endOf(edge));
    });
  });

  const declared = inOrder(reports).filter((report) => report.type === 'JOB' && edgesOf([report]).length > 0);
  declared.forEach((report, index) => {
    hold(edgesOf([report]), report.at, declared[index + 1]?.at ?? Infinity, { origin: 'DECLARED' });
  });
  return spells;
}

/** The unbroken stretch around a time. */
function stretch(spells: Spell[], at: number) {
  let [start, end] = [at, at];
  for (;;) {
    const wider = spells.find((s) => s.start <= end && s.end >= start && (s.start < start || s.end > end));
    if (!wider) return { start, end };
    [start, end] = [Math.min(start, wider.start), Math.max(end, wider.end)];
  }
}

/** What a set of events should come to, with the named jobs set to `runs: replace`. */
export function reference(reports: Report[], replacing: string[] = []) {
  const spells = groups(reports, ({ job }) => job).flatMap((own) =>
    spellsOf(own[0].job, own, replacing.includes(own[0].job)),
  );
  const byEdge = groups(
    spells.filter(({ edge }) => !edge.column),
    ({ job, edge }) => JSON.stringify([job, edge.from, edge.to]),
  );

  const edgesAt = (at: number) =>
    byEdge.flatMap((all) => {
      const live = all.filter(({ start, end }) => start <= at && at < end);
      if (live.length === 0) return [];
      const { job, edge } = live[0];
      const provisional = live.every((spell) => spell.provisional);
      const alike = all.filter((spell) => spell.provisional === provisional);
      const { start, end } = stretch(alike, at);
      return {
        from: edge.from ?? job,
        to: edge.to ?? job,
        via: edge.from && edge.to && job,
        provisional,
        validFrom: start,
        validTo: end === Infinity ? null : end,
        origins: unique(live.map(({ origin }) => origin)).sort(),
      };
    });

  /** The schemas that a read may give: several only where the preference leaves a tie. */
  const schemasAt = (name: string, at: number): string[][] => {
    const told = inOrder(reports.filter((report) => report.at <= at)).flatMap((report) =>
      (['inputs', 'outputs'] as const).flatMap((side) =>
        report[side]
          .filter((mention) => mention.name === name && mention.schema?.length && mention.change !== 'DROP')
          .map(({ schema }) => ({ ...report, side, schema: schema! })),
      ),
    );
    const held = groups(told, ({ job, type, side }) => `${job} ${type === 'JOB'} ${side}`).map((own) => {
      const settled = own.filter((one, index) => own[index + 1]?.at !== one.at);
      return settled.findLast((one, index) => one.schema.join() !== settled[index - 1]?.schema.join())!;
    });
    const written = held.filter(({ side }) => side === 'outputs');
    const preferred = written.length > 0 ? written : held;
    const newest = Math.max(...preferred.map((one) => one.at));
    return held.length === 0
      ? [[]]
      : preferred.filter((one) => one.at === newest).map(({ schema }) => schema);
  };

  /** A field edge, which always joins two fields named `x`, adds that field where the schema lacks it. */
  const fieldsAt = (name: string, at: number) => {
    const mapped = spells.some(
      ({ edge, start, end }) => edge.column && [edge.from, edge.to].includes(name) && start <= at && at < end,
    );
    return schemasAt(name, at).map((schema) => (mapped ? unique([...schema, 'x']) : schema));
  };

  return { edgesAt, fieldsAt };
}
