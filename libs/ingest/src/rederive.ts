import { derive } from '#consolidation';
import type { Draft, Ledger, Principal } from '#ledger';
import {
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

/** How much one commit of a rebuild takes on, so that intake never waits long behind it. */
const STEP = { sources: 200, events: 10_000 };

/** Derives these sources' runs and claims from all their events, and records whatever differs. */
async function rederive(draft: Draft, sources: readonly NodeId[], rules: Rules): Promise<ClaimChange> {
  const changes: ClaimChange[] = [];
  for (const some of chunks(sources, STEP.sources)) {
    const events = await draft.events.ofSources(some);
    const derived = some.map((source, index) => ({ source, ...derive(source, events[index] ?? [], rules) }));
    await new RunRepository(draft.session).replaceAllOf(
      some,
      derived.flatMap(({ runs }) => runs),
    );
    for (const { source, claims } of derived) {
      changes.push(
        spliceClaims(await draft.claims.ofSource(source, ['OBSERVED', 'DECLARED']), claims, [ALWAYS]),
      );
    }
  }
  const change = joinChanges(changes);
  await draft.record(change);
  return change;
}

/** Within the commit that records a change of rules, derives again the jobs that it bears on. */
export async function followRules(draft: Draft, change: ClaimChange): Promise<void> {
  const ruled = [...change.open, ...change.close].filter(
    ({ aspect }) => aspect === 'retired' || aspect === 'runs',
  );
  if (ruled.length === 0) return;
  const statements = await draft.events.statementsNaming(unique(ruled.map((claim) => claim.subject)));
  const sources = unique(statements.map(({ statement }) => statement.subject));
  await rederive(draft, sources, new Rules(await draft.claims.modeled(RULE_ASPECTS)));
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
  let last: NodeId | null = null;
  do {
    const after: NodeId | null = last;
    last = await ledger.write(async (draft): Promise<NodeId | null> => {
      let events = 0;
      const sources = (await draft.events.sourcesAfter(after, STEP.sources))
        .filter((next, index) => (events += next.events) <= STEP.events || index === 0)
        .map(({ source }) => source);
      const { open, close } = await rederive(draft, sources, await draft.rules());
      const head = await draft.seal({ kind: 'REBUILD', actor, reason });
      result.sources += sources.length;
      result.claimsWritten += open.length;
      result.claimsClosed += close.length;
      if (head) result.commits.push(head.number);
      return sources.at(-1) ?? null;
    });
  } while (last !== null);
  return result;
}
