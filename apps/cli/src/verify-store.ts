import { type Checkpoint, fromBase64, rootOf, verifyConsistency } from '#merkle';
import { codeOf, count, messageOf } from '#model';
import type { Api } from './api.js';
import { type Line, styled } from './output.js';
import { Progress } from './progress.js';
import { keptCheckpoint, keysOfStore, trustedKey } from './trust.js';

interface Fault {
  readonly place: string;
  readonly message: string;
}

const ERASED = {
  texts: ['text', 'texts'],
  principals: ["principal's name", "principals' names"],
  reasons: ["commit's reason", "commits' reasons"],
  events: ["event's body", "events' bodies"],
  expiredEvents: ['expired body', 'expired bodies'],
  proposals: ['proposal', 'proposals'],
  rejects: ['reject', 'rejects'],
  names: ['part of a name', 'parts of names'],
  maskedEvents: ["body's secrets", "bodies' secrets"],
} as const;

interface Totals {
  readonly commit: string;
  readonly root: string | null;
  readonly faults: readonly Fault[];
  readonly faultCount: number;
  readonly checked: Readonly<Record<'commits' | 'events' | 'claims' | 'values' | 'indexRows', number>>;
  readonly erased: Readonly<Record<keyof typeof ERASED, number>>;
  readonly jobsPassedOver: number;
}

interface Step extends Totals {
  readonly nextCursor: string | null;
  readonly stage: string | null;
  readonly progress: number;
}

export interface StoreVerdict extends Totals {
  readonly sound: boolean;
  readonly checkpoints: readonly {
    readonly file: string;
    readonly size: number;
    readonly extended: boolean;
  }[];
  /** The key that checked the latest one's signature, and whether it came from the server. */
  readonly key: { readonly text: string; readonly fromServer: boolean } | null;
}

const STEP = `query ($after: String) {
  verify(after: $after) {
    commit nextCursor stage progress root faultCount jobsPassedOver faults { place message }
    checked { commits events claims values indexRows }
    erased { ${Object.keys(ERASED).join(' ')} }
  }
}`;

export async function verifyStore(
  api: Api,
  files: readonly string[],
  givenKey?: string,
): Promise<StoreVerdict> {
  const keys = givenKey ? [{ key: trustedKey(givenKey), replacedAt: null }] : await keysOfStore(api);
  const kept = files.map((file) => ({ file, ...keptCheckpoint(file, keys) }));

  const totals = await runSteps(api);
  const faults: Fault[] = [];
  const checkpoints: StoreVerdict['checkpoints'][number][] = [];
  for (const checkpoint of kept.sort((a, b) => a.size - b.size)) {
    const fault = await faultAgainst(
      api,
      checkpoint,
      totals,
      checkpoints.findLast((one) => one.extended)?.size ?? 0,
    );
    if (fault) faults.push(fault);
    checkpoints.push({ file: checkpoint.file, size: checkpoint.size, extended: !fault });
  }
  const faultCount = totals.faultCount + faults.length;
  const key = kept.at(-1)?.key;
  return {
    sound: faultCount === 0,
    ...{ ...totals, faultCount, faults: [...faults, ...totals.faults], checkpoints },
    key: key ? { text: key.text, fromServer: !givenKey } : null,
  };
}

async function runSteps(api: Api): Promise<Totals> {
  const bar = new Progress();
  const faults: Fault[] = [];
  try {
    for (let after: string | null = null; ;) {
      const verify: Step = (await api.graphql<{ verify: Step }>(STEP, { after })).verify;
      const { nextCursor, stage, progress, ...totals } = verify;
      faults.push(...totals.faults);
      if (nextCursor === null) return { ...totals, faults };
      bar.update(
        progress,
        `checking ${stage ?? ''}${totals.faultCount > 0 ? `, ${count(totals.faultCount, 'fault')}` : ''}`,
      );
      after = nextCursor;
    }
  } finally {
    bar.clear();
  }
}

/** The server gives only the proof, which is checked here. `vouched` commits are covered by a checkpoint that held. */
async function faultAgainst(
  api: Api,
  kept: Checkpoint & { file: string },
  today: Totals,
  vouched: number,
): Promise<Fault | null> {
  const size = Number(today.commit);
  const span = (from: number): string =>
    from === kept.size ? `commit ${from}` : `commits ${from} to ${kept.size}`;
  if (kept.size > size)
    return {
      place: span(size + 1),
      message: `The ledger ends at commit ${size}, and ${kept.file} covers ${kept.size}.`,
    };
  const fault = (message: string): Fault => ({ place: span(Math.min(vouched + 1, kept.size)), message });
  if (kept.size === 0)
    return rootOf([]).equals(kept.root) ? null : fault(`${kept.file} has no empty tree's root.`);
  const root = fromBase64(today.root ?? '');
  if (!today.root || !root) return fault(`A commit is missing, so ${kept.file} cannot be proved.`);
  try {
    const query = 'query ($from: ID!, $to: ID!) { consistencyProof(from: $from, to: $to) { hashes } }';
    const answer = await api.graphql<{ consistencyProof: { hashes: string[] } }>(query, {
      from: kept.size,
      to: size,
    });
    const proof = answer.consistencyProof.hashes.map((hash) => Buffer.from(hash, 'base64'));
    return verifyConsistency(kept, { size, root }, proof)
      ? null
      : fault(`The history is not the one that ${kept.file} covers.`);
  } catch (error) {
    if (codeOf(error) !== 'CONFLICT') throw error;
    return fault(`${kept.file} cannot be proved. ${messageOf(error)}`);
  }
}

export function describeVerdict(verdict: StoreVerdict): Line[] {
  const { commit, checked, faults, faultCount, checkpoints, key, jobsPassedOver } = verdict;
  const amounts = [
    count(checked.commits, 'commit'),
    count(checked.events, 'event'),
    count(checked.claims, 'claim'),
    count(checked.values, 'value'),
  ];
  const erased = Object.entries(ERASED).flatMap(([kind, [one, many]]) => {
    const amount = verdict.erased[kind as keyof typeof ERASED];
    return amount > 0 ? count(amount, one, many) : [];
  });
  const only = (condition: unknown, line: Line): Line[] => (condition ? [line] : []);
  return [
    ...faults.map(({ place, message }): Line => [styled('red', place), `: ${message}`]),
    ...only(faultCount > faults.length, `and ${count(faultCount - faults.length, 'more fault')}`),
    ...only(faultCount > 0, ''),
    `Checked ${amounts.join(', ')} and ${count(checked.indexRows, 'index row')}.`,
    ...only(erased.length > 0, `Erased on the record: ${erased.join(', ')}.`),
    ...only(
      jobsPassedOver > 0,
      `The run table was not checked for ${count(jobsPassedOver, 'job')} with very many events, or that an upgrade has yet to reach.`,
    ),
    ...checkpoints
      .filter(({ extended }) => extended)
      .map(({ file, size }) => `The ledger extends ${file}, of commit ${size}.`),
    ...only(
      key?.fromServer,
      styled('yellow', "Signatures were checked with the server's own key. Give --key to trust only yours."),
    ),
    faultCount > 0
      ? styled('red', `Verification failed, with ${count(faultCount, 'fault')}.`)
      : styled('green', `The store is sound up to commit ${commit}.`),
    ...only(
      faultCount === 0 && checkpoints.length === 0,
      styled('dim', 'Only a checkpoint that you kept can show a wholly rewritten history: see --checkpoint.'),
    ),
  ];
}
