import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Comparison, OpenedPack, Recheck } from '#evidence';
import { DataFolder } from '#folder';
import type { VerifierKey } from '#merkle';
import { count, messageOf, VarveError } from '#model';
import type { Api } from './api.js';
import { withApi } from './connect.js';
import { unreadable } from './files.js';
import type { StoreOptions } from './options.js';
import { type Line, printResult, styled } from './output.js';
import { keysOfStore, requireInForce, type TrustedKey } from './trust.js';

export interface PackOptions extends StoreOptions {
  readonly offline?: boolean;
  /** The store was named on the command line, and not merely found. */
  readonly storeNamed: boolean;
}

interface Outcome {
  readonly pack: OpenedPack | null;
  /** Whose word it is that the key is the ledger's. */
  readonly trust: 'KEY' | 'STORE' | null;
  readonly comparison: Comparison | null;
  readonly faults: readonly string[];
}

const DIFFERENCES_SHOWN = 20;

export async function describePack({ dossier }: OpenedPack): Promise<Line[]> {
  const { noticeText, Words } = await import('#evidence');
  const words = new Words(dossier);
  const { report } = dossier.question;
  return [
    `  ${'Report'.padEnd(18)}${report.name} (${report.namespace})`,
    ...words.facts().map(([label, value]) => `  ${label.padEnd(18)}${value}`),
    words.verdict(),
    ...dossier.notices.map((notice) => styled('yellow', noticeText(notice))),
  ];
}

/** Prints the verdict. A pack is verified only by a key from outside it, and if all that could be checked holds. */
export async function verifyPack(
  path: string,
  key: VerifierKey | null,
  options: PackOptions,
): Promise<boolean> {
  const zip = await readPack(path);
  const outcome = hasStore(options)
    ? await withApi(options, 'reads', (api) => checkWithStore(zip, key, api, options.storeNamed))
    : await checkAlone(zip, key, key && 'KEY');
  const { pack, trust, comparison, faults } = outcome;
  const verified = trust !== null && faults.length === 0;
  const lines = await linesOf(path, outcome);
  const about = pack && {
    publicKey: pack.key.text,
    question: pack.dossier.question,
    notices: pack.dossier.notices,
  };
  printResult(options, { verified, trust, faults, ...about, comparison }, () => lines);
  return verified;
}

async function readPack(path: string): Promise<Buffer> {
  const { MAX_PACK_MB } = await import('#evidence');
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MAX_PACK_MB * 2 ** 20) throw new Error(`it is over ${MAX_PACK_MB} MB, which no pack is`);
    return readFileSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
}

function hasStore({ offline, storeNamed, url, data }: PackOptions): boolean {
  if (offline) return false;
  const folder = new DataFolder(data);
  // A database's address alone may be another program's.
  const hasKey = Boolean(process.env.VARVE_SIGNING_KEY_FILE) || existsSync(join(data, 'signing.key'));
  return (
    storeNamed ||
    Boolean(url) ||
    folder.serverUrl() !== null ||
    (hasKey && (folder.format() !== null || Boolean(process.env.DATABASE_URL)))
  );
}

async function checkAlone(zip: Buffer, key: VerifierKey | null, trust: Outcome['trust']): Promise<Outcome> {
  const { openPack } = await import('#evidence');
  try {
    return { pack: openPack(zip, key), trust, comparison: null, faults: [] };
  } catch (error) {
    if (!(error instanceof VarveError)) throw error;
    return { pack: null, trust, comparison: null, faults: [error.message] };
  }
}

/** A store with no key on record vouches for no pack. */
async function checkByStore(zip: Buffer, keys: readonly TrustedKey[]): Promise<Outcome> {
  const untrusted = await checkAlone(zip, null, null);
  const { pack } = untrusted;
  const signer = keys.find(({ key }) => key.text === pack?.key.text);
  if (!pack || !signer) return keys[0] ? checkAlone(zip, keys[0].key, 'STORE') : untrusted;
  try {
    requireInForce(signer, pack.checkpoint);
    return { ...untrusted, trust: 'STORE' };
  } catch (error) {
    return { pack: null, trust: 'STORE', comparison: null, faults: [messageOf(error)] };
  }
}

async function checkWithStore(
  zip: Buffer,
  key: VerifierKey | null,
  api: Api,
  named: boolean,
): Promise<Outcome> {
  const { compareWithServer } = await import('#evidence');
  const storeKeys = await keysOfStore(api);
  const alone = key ? await checkAlone(zip, key, 'KEY') : await checkByStore(zip, storeKeys);
  const { pack } = alone;
  // A store that merely happens to be at hand says nothing of another ledger's pack.
  if (!pack || alone.trust === null || (!named && !storeKeys.some((own) => own.key.text === pack.key.text)))
    return alone;
  const asked = JSON.stringify({ question: pack.dossier.question, size: pack.checkpoint.size });
  try {
    const comparison = compareWithServer(pack, await api.post<Recheck>('/api/v1/evidence/recheck', asked));
    return { ...alone, comparison, faults: comparison.faults };
  } catch (error) {
    if (!(error instanceof VarveError)) throw error;
    return { ...alone, faults: [`The store did not answer the pack's question: ${error.message}`] };
  }
}

async function linesOf(path: string, { pack, trust, comparison, faults }: Outcome): Promise<Line[]> {
  if (!pack) return [[styled('red', 'FAILED'), `: ${path}`], ...faults];
  const { key, manifest, checkpoint } = pack;
  const signer = `${key.name}+${key.id}`;
  if (trust === null) {
    return [
      [styled('yellow', 'NOT VERIFIED'), `: ${path} agrees with itself, and nothing shows who made it.`],
      `Its files, proofs and signature fit the key that it carries, ${signer}. Whoever altered a pack could sign it again with a key of their own.`,
      "Get the ledger's public key from a source that you trust, and give it with --key.",
    ];
  }
  return [
    [faults.length === 0 ? styled('green', 'VERIFIED') : styled('red', 'FAILED'), `: ${path}`],
    `Every byte is as ${signer} signed it, which is ${trust === 'KEY' ? 'the key that you gave' : "your store's key"}.`,
    `It rests on ${count(manifest.proofs.length, 'commit')}, proved to be in the signed checkpoint of commit ${checkpoint.size}.`,
    ...(comparison
      ? comparisonLines(comparison)
      : faults.length > 0
        ? []
        : ["It was not compared with today's ledger, which takes --url or --data."]),
    ...faults.map((fault) => styled('red', fault)),
    ...differenceLines(comparison?.differences ?? []),
    '',
    ...(await describePack(pack)),
  ];
}

function comparisonLines({ size, sameKey, faults, differences, erasures }: Comparison): Line[] {
  const erased = differences.filter((one) => one.erased).length;
  const but =
    erased === 0
      ? ''
      : `, but for ${count(erased, 'text')} erased since. Erasures are on record in commit ${erasures.join(', ')}`;
  return [
    ...(sameKey ? [] : ['The store now signs with another key than the pack.']),
    ...(faults.length > 0
      ? []
      : [`Today's ledger, at commit ${size}, extends that checkpoint and gives the same answer${but}.`]),
  ];
}

function differenceLines(differences: Comparison['differences']): Line[] {
  const lines = differences
    .toSorted((a, b) => Number(a.erased) - Number(b.erased))
    .slice(0, DIFFERENCES_SHOWN)
    .map(
      ({ where, inPack, onServer, erased }) =>
        `  ${where}: ${erased ? 'erased' : `the pack has ${inPack}, the store ${onServer}`}`,
    );
  const more = differences.length - lines.length;
  return more > 0 ? [...lines, `  and ${more} more, which --json lists`] : lines;
}
