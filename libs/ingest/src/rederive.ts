import { derive, type PlacedRun } from '#consolidation';
import {
  type Draft,
  type Ledger,
  type Principal,
  respelling,
  type Snapshot,
  type Uncommitted,
} from '#ledger';
import {
  canonicalJson,
  chunks,
  type ClaimChange,
  joinChanges,
  type NamedNode,
  type NodeId,
  RULE_ASPECTS,
  Rules,
  spliceClaims,
  unique,
} from '#model';
import { ALWAYS } from '#time';
import { RunRepository } from './run-repository.js';
import { acrossSpellings } from './source-events.js';

/** How much one commit of a rebuild takes on, so that intake never waits long behind it. */
const STEP = { sources: 200, events: 10_000 };

/** How these sources' claims differ from those that all their events give. */
async function differences(
  snapshot: Snapshot,
  sources: readonly NodeId[],
  rules: Rules,
  onRuns?: (jobs: readonly NodeId[], runs: readonly PlacedRun[]) => Promise<void>,
): Promise<ClaimChange> {
  const changes: ClaimChange[] = [];
  for (const some of chunks(sources, STEP.sources)) {
    const questions = some.map((source) => ({ source }));
    const events = await acrossSpellings(snapshot, rules, questions, (asked) =>
      snapshot.events.ofSources(asked),
    );
    const derived = some.map((source, index) => derive(source, events[index] ?? [], rules));
    await onRuns?.(
      some,
      derived.flatMap(({ runs }) => runs),
    );
    const recorded = await snapshot.claims.ofSources(some, ['OBSERVED', 'DECLARED']);
    changes.push(
      spliceClaims(
        recorded,
        derived.flatMap(({ claims }) => claims),
        [ALWAYS],
      ),
    );
  }
  return joinChanges(changes);
}

/** Derives these sources' runs and claims from all their events, and records whatever differs. */
async function rederive(draft: Draft, sources: readonly NodeId[], rules: Rules): Promise<ClaimChange> {
  const table = new RunRepository(draft.session);
  const change = await differences(draft, sources, rules, (jobs, runs) => table.replaceAllOf(jobs, runs));
  await draft.record(change);
  return change;
}

/** Gives the sources after one, in the order of their ids: at least one, and otherwise up to so many events. */
export async function nextSources(
  snapshot: Snapshot,
  after: NodeId | null,
  mostEvents: number,
  among?: readonly NodeId[],
): Promise<NodeId[]> {
  let events = 0;
  return (await snapshot.events.sourcesAfter(after, STEP.sources, among))
    .filter((next, index) => (events += next.events) <= mostEvents || index === 0)
    .map(({ source }) => source);
}

/** Derives the sources that events name so, and those that naming rules make of them, unless they are `done`. */
export async function rederiveSpellings(
  draft: Draft,
  named: readonly NodeId[],
  done: Set<NodeId>,
): Promise<ClaimChange> {
  const rules = await draft.rules();
  const spelled = (await draft.names.byIds(named)).map((node) => rules.spell(node).id);
  const sources = unique([...named, ...spelled]).filter((source) => !done.has(source));
  const change = await rederive(draft, sources, rules);
  for (const source of sources) done.add(source);
  return change;
}

/** What a change of rules bears on. */
interface Reach {
  readonly rules: Rules;
  /** The nodes of the statements that the change spells differently. */
  readonly respelled: readonly NamedNode[];
  /** To be asked of a snapshot that knows the new spellings of those. */
  sourcesIn(snapshot: Snapshot): Promise<NodeId[]>;
}

/** `changed` has the change in its claims already. Null where no rule that derivation heeds is among them. */
async function reachOf(change: ClaimChange, before: Snapshot, changed: Snapshot): Promise<Reach | null> {
  const claims = [...change.open, ...change.close];
  const ruled = claims
    .filter(
      ({ aspect, value }) =>
        aspect === 'retired' || aspect === 'runs' || (aspect === 'suppressedEdge' && value.untilSeen),
    )
    .map(({ subject }) => subject);
  const renames = claims.some(({ aspect }) => aspect === 'naming');
  if (ruled.length === 0 && !renames) return null;

  const [old, rules] = [await before.rules(), new Rules(await changed.claims.modeled(RULE_ASPECTS))];
  const renamed = (renames ? await changed.names.all() : []).filter(
    (node) => canonicalJson(old.spell(node)) !== canonicalJson(rules.spell(node)),
  );
  const touched = await changed.events.statementsNaming(renamed.map(({ id }) => id));
  return {
    rules,
    respelled: touched.flatMap(({ statement }) => statement.nodes),
    async sourcesIn(snapshot) {
      const spellings = (await snapshot.spellings(unique(ruled), rules)).flat();
      const statements = [...touched, ...(await snapshot.events.statementsNaming(spellings))];
      return unique(
        statements.flatMap(({ statement }) => [old, rules].map((one) => one.respell(statement).subject)),
      );
    },
  };
}

/** Within the commit that records a change of rules, derives again the sources that it bears on. */
export async function followRules(draft: Draft, change: ClaimChange): Promise<ClaimChange> {
  const reach = await reachOf(change, draft, draft);
  if (!reach) return joinChanges([]);
  await draft.noteSpellings(reach.respelled, reach.rules);
  return rederive(draft, await reach.sourcesIn(draft), reach.rules);
}

/** Overlays a change together with all that `followRules` would derive from it, and writes nothing. */
export async function overlayFollowingRules(before: Snapshot, uncommitted: Uncommitted): Promise<Snapshot> {
  const changed = await before.with(uncommitted);
  const reach = await reachOf(uncommitted.change, before, changed);
  if (!reach) return changed;
  // Statements are found whichever commit brought them, and a later one must not make its names known.
  const known = await changed.names.byIds(unique(reach.respelled.map(({ id }) => id)));
  const spelled = await changed.with({ change: joinChanges([]), ...respelling(known, reach.rules) });
  return spelled.with({ change: await differences(spelled, await reach.sourcesIn(spelled), reach.rules) });
}

export interface RebuildResult {
  sources: number;
  readonly erasedEvents: number;
  claimsWritten: number;
  claimsClosed: number;
  readonly commits: number[];
}

/**
 * Derives every claim from the events again, or those of `only` these sources, as events name them. A difference is
 * a new commit, so no past answer changes.
 */
export async function rebuild(
  ledger: Ledger,
  actor: Principal,
  reason: string,
  only?: readonly NodeId[],
): Promise<RebuildResult> {
  const erasedEvents = await ledger.prisma.erasure.count({ where: { kind: 'EVENT' } });
  const result: RebuildResult = { sources: 0, erasedEvents, claimsWritten: 0, claimsClosed: 0, commits: [] };
  const done = new Set<NodeId>();
  let last: NodeId | null = null;
  do {
    const after: NodeId | null = last;
    last = await ledger.write(async (draft): Promise<NodeId | null> => {
      const named = await nextSources(draft, after, STEP.events, only);
      const { open, close } = await rederiveSpellings(draft, named, done);
      const head = await draft.seal({ kind: 'REBUILD', actor, reason });
      result.sources += named.length;
      result.claimsWritten += open.length;
      result.claimsClosed += close.length;
      if (head) result.commits.push(head.number);
      return named.at(-1) ?? null;
    });
  } while (last !== null);
  return result;
}
