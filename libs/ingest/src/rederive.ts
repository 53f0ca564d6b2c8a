import { derive } from '#consolidation';
import type { Draft, Ledger, Principal } from '#ledger';
import {
  canonicalJson,
  chunks,
  type ClaimChange,
  joinChanges,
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

/** Derives these sources' runs and claims from all their events, and records whatever differs. */
async function rederive(draft: Draft, sources: readonly NodeId[], rules: Rules): Promise<ClaimChange> {
  const changes: ClaimChange[] = [];
  for (const some of chunks(sources, STEP.sources)) {
    const questions = some.map((source) => ({ source }));
    const events = await acrossSpellings(draft, rules, questions, (asked) => draft.events.ofSources(asked));
    const derived = some.map((source, index) => ({ source, ...derive(source, events[index] ?? [], rules) }));
    await new RunRepository(draft.session).replaceAllOf(
      some,
      derived.flatMap(({ runs }) => runs),
    );
    const recorded = await draft.claims.ofSources(some, ['OBSERVED', 'DECLARED']);
    changes.push(
      spliceClaims(
        recorded,
        derived.flatMap(({ claims }) => claims),
        [ALWAYS],
      ),
    );
  }
  const change = joinChanges(changes);
  await draft.record(change);
  return change;
}

/** Within the commit that records a change of rules, derives again the sources that it bears on. */
export async function followRules(draft: Draft, change: ClaimChange): Promise<ClaimChange> {
  const changed = [...change.open, ...change.close];
  const ruled = changed
    .filter(({ aspect }) => aspect === 'retired' || aspect === 'runs')
    .map(({ subject }) => subject);
  const renames = changed.some(({ aspect }) => aspect === 'naming');
  if (ruled.length === 0 && !renames) return joinChanges([]);

  const [before, after] = [await draft.rules(), new Rules(await draft.claims.modeled(RULE_ASPECTS))];
  const respelled = (renames ? await draft.names.all() : []).filter(
    (node) => canonicalJson(before.spell(node)) !== canonicalJson(after.spell(node)),
  );
  const spellingsOfRuled = async (): Promise<NodeId[]> =>
    (await draft.spellings(unique(ruled), after)).flat();
  const touched = await draft.events.statementsNaming(respelled.map(({ id }) => id));
  await draft.noteSpellings(
    touched.flatMap(({ statement }) => statement.nodes),
    after,
  );
  const statements = [...touched, ...(await draft.events.statementsNaming(await spellingsOfRuled()))];
  const sources = statements.flatMap(({ statement }) =>
    [before, after].map((rules) => rules.respell(statement).subject),
  );
  return rederive(draft, unique(sources), after);
}

export interface RebuildResult {
  sources: number;
  claimsWritten: number;
  claimsClosed: number;
  readonly commits: number[];
}

/** Derives every claim from the events again. A difference is a new commit, so no past answer changes. */
export async function rebuild(ledger: Ledger, actor: Principal, reason: string): Promise<RebuildResult> {
  const result: RebuildResult = { sources: 0, claimsWritten: 0, claimsClosed: 0, commits: [] };
  const done = new Set<NodeId>();
  let last: NodeId | null = null;
  do {
    const after: NodeId | null = last;
    last = await ledger.write(async (draft): Promise<NodeId | null> => {
      let events = 0;
      const named = (await draft.events.sourcesAfter(after, STEP.sources))
        .filter((next, index) => (events += next.events) <= STEP.events || index === 0)
        .map(({ source }) => source);
      const rules = await draft.rules();
      const spelled = (await draft.names.byIds(named)).map((node) => rules.spell(node).id);
      const sources = unique([...named, ...spelled]).filter((source) => !done.has(source));
      const { open, close } = await rederive(draft, sources, rules);
      const head = await draft.seal({ kind: 'REBUILD', actor, reason });
      for (const source of sources) done.add(source);
      result.sources += named.length;
      result.claimsWritten += open.length;
      result.claimsClosed += close.length;
      if (head) result.commits.push(head.number);
      return named.at(-1) ?? null;
    });
  } while (last !== null);
  return result;
}
