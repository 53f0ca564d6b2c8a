// After an upgrade of Varve's rules, its own commits change what is known of the past. Nobody corrected anything, so
// such a change is told apart from a correction, and an owner can answer all of them at once.
import type { Caller } from '#access';
import { ChangeReader, type Ledger } from '#ledger';
import type { View } from '#lineage';
import { VarveError } from '#model';
import type { Filed } from './filings.js';
import { recordResolutions } from './resolve.js';
import { cannotTellOf, findFilings, restatementsOf, type Sources } from './restatements.js';

/**
 * Gives the keys of what only an upgrade changed between two commits' pictures of one instant. `changes` compares two
 * views. The search halves the stretches of commits, since a large store's upgrade takes hundreds of them.
 */
export async function changedByUpgradeAlone(
  earlier: View,
  later: View,
  changes: (a: View, b: View) => Promise<ReadonlySet<string>>,
  { views }: Sources,
): Promise<Set<string>> {
  const reader = new ChangeReader(later.snapshot.session.sql);
  const upgrades = await reader.upgradeStretches(earlier.snapshot.commit, later.snapshot.commit);
  if (upgrades.length === 0) return new Set();
  const commits = upgrades.flatMap(({ first, last }) => [first - 1, last]);
  const stops = new Map<number, View>([
    [0, earlier],
    [commits.length + 1, later],
  ]);
  const viewAt = async (stop: number): Promise<View> => {
    const view = stops.get(stop) ?? (await views({ asOf: earlier.asOf, commit: commits[stop - 1] }));
    stops.set(stop, view);
    return view;
  };
  const byUpgrade = new Set<string>();
  const byOthers = new Set<string>();
  const search = async (from: number, to: number): Promise<void> => {
    const keys = await changes(await viewAt(from), await viewAt(to));
    if (to - from === 1) {
      // The stops take turns: an upgrade lies after each odd one.
      for (const key of keys) (from % 2 === 1 ? byUpgrade : byOthers).add(key);
    } else if (keys.size > 0) {
      const middle = (from + to) >> 1;
      await search(from, middle);
      await search(middle, to);
    }
  };
  await search(0, commits.length + 1);
  return new Set([...byUpgrade].filter((key) => !byOthers.has(key)));
}

export interface UpgradeResolution {
  /** An upgrade alone has restated these. */
  readonly resolved: readonly Filed[];
  /** An upgrade has restated these too, but so has a correction that waits for its own answer. */
  readonly left: readonly Filed[];
  /** Null where nothing was written. */
  readonly commit: number | null;
}

export interface UpgradeRequest {
  readonly caller: Caller;
  readonly reason: string;
  readonly dryRun: boolean;
  /** The commit at which the owner read the restatements. By default the latest. */
  readonly seenAt: number | null;
}

/** Resolves as immaterial, in one commit, all of the caller's filings that only an upgrade has restated. */
export async function resolveUpgrade(
  ledger: Ledger,
  now: View,
  { caller, reason, dryRun, seenAt }: UpgradeRequest,
  sources: Sources,
): Promise<UpgradeResolution> {
  const resolved: Filed[] = [];
  const left: Filed[] = [];
  for (const filing of await findFilings(now, { report: null, state: 'RESTATED', owner: caller }, sources)) {
    const open = (await restatementsOf(filing, sources)).filter(({ resolution }) => resolution === null);
    const upgrades = open.filter(({ cause }) => cause === 'UPGRADE');
    if (upgrades.length === 0) continue;
    if (seenAt !== null && upgrades.some(({ commit }) => commit !== null && commit > seenAt))
      throw new VarveError(
        'CONFLICT',
        `More has changed upstream of filing ${filing.id} since commit ${seenAt}. Read it again.`,
      );
    // A correction may lie in a part of the upstream that was not compared.
    const isAlone = upgrades.length === open.length && (await cannotTellOf(filing, sources)) === null;
    (isAlone ? resolved : left).push(filing);
  }
  if (dryRun || resolved.length === 0) return { resolved, left, commit: null };
  const answers = resolved.map((filing) => ({ filing, outcome: 'IMMATERIAL' as const }));
  return { resolved, left, commit: await recordResolutions(ledger, caller, reason, answers) };
}
