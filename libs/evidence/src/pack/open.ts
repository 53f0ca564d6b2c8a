import { isDeepStrictEqual } from 'node:util';
import { provesInclusion } from '#integrity';
import { commitDigest } from '#ledger';
import {
  type Checkpoint,
  openCheckpoint,
  openNote,
  parseNote,
  parseVerifierKey,
  type VerifierKey,
} from '#merkle';
import { messageOf, sha256, VarveError } from '#model';
import { formatInstant } from '#time';
import { type Dossier, DOSSIER_VERSION } from '../dossier.js';
import { RENDERED } from '../render/renderer.js';
import { MANIFEST, type Manifest, MANIFEST_VERSION, SIGNATURE } from './manifest.js';
import { entriesOf, type Entry, zipOf } from './zip.js';

export interface OpenedPack {
  readonly manifest: Manifest;
  readonly dossier: Dossier;
  readonly checkpoint: Checkpoint;
  /** The key that it was checked with. */
  readonly key: VerifierKey;
}

const NAMES: readonly string[] = [...RENDERED, MANIFEST, SIGNATURE];
const MAX_MANIFEST_MB = 64;

const failure = (message: string): VarveError => new VarveError('BAD_USER_INPUT', message);

function about<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw failure(`${what}: ${messageOf(error)}`);
  }
}

/**
 * Checks every byte of a pack, and throws at the first fault. With no `trusted` key it uses the pack's own, which
 * shows only that the pack agrees with itself: whoever altered it could have signed it again.
 */
export function openPack(zip: Buffer, trusted: VerifierKey | null): OpenedPack {
  const entries = entriesOf(zip, NAMES.length + 1);
  if (typeof entries === 'string') throw failure(entries);
  checkNames(entries.map(([name]) => name));
  const files = new Map(entries);
  const contentOf = (name: string): Buffer => files.get(name) ?? Buffer.of();
  const { manifest, key } = signedManifest(contentOf(MANIFEST), contentOf(SIGNATURE), trusted);
  for (const name of RENDERED) {
    if (sha256(contentOf(name)) !== manifest.files.find((file) => file.name === name)?.sha256)
      throw failure(
        `${name} is not the file that was signed: its SHA-256 digest differs from the manifest's.`,
      );
  }
  checkEncoding(
    zip,
    NAMES.map((name): Entry => [name, contentOf(name)]),
  );
  const checkpoint = about('Its checkpoint', () => openCheckpoint(manifest.checkpoint, key));
  const dossier = about('dossier.json', () => JSON.parse(contentOf('dossier.json').toString()) as Dossier);
  about('dossier.json', () => checkDossier(dossier, manifest, checkpoint));
  return { manifest, dossier, checkpoint, key };
}

function checkNames(names: readonly string[]): void {
  const twice = names.find((name, index) => names.indexOf(name) < index);
  const added = names.find((name) => !NAMES.includes(name));
  const missing = NAMES.find((name) => !names.includes(name));
  if (added !== undefined)
    throw failure(`It holds ${JSON.stringify(added.slice(0, 80))}, which is no part of a pack.`);
  if (twice !== undefined) throw failure(`It holds ${twice} twice.`);
  if (missing !== undefined) throw failure(`It lacks ${missing}.`);
}

function signedManifest(
  content: Buffer,
  signature: Buffer,
  trusted: VerifierKey | null,
): Pick<OpenedPack, 'manifest' | 'key'> {
  if (content.length + signature.length > MAX_MANIFEST_MB * 2 ** 20)
    throw failure(`Its manifest is over ${MAX_MANIFEST_MB} MB.`);
  const text = content.toString('latin1');
  const note = `${text}\n${signature.toString()}`;
  return about(MANIFEST, () => {
    const read = (): Partial<Record<keyof Manifest, unknown>> => (JSON.parse(text) as object | null) ?? {};
    const key = trusted ?? parseVerifierKey(String(read().publicKey));
    // A note may carry other signatures, which nothing would check.
    if (
      openNote(note, key) !== text ||
      parseNote(note).signatures.length > 1 ||
      !Buffer.from(signature.toString()).equals(signature)
    )
      throw failure(`${SIGNATURE} holds more than its one signature.`);
    const manifest = read();
    if (manifest.format !== 'varve-evidence-pack' || !Array.isArray(manifest.files))
      throw failure('It is not the manifest of a pack.');
    if (manifest.version !== MANIFEST_VERSION)
      throw failure(`It is of version ${String(manifest.version)}, which this Varve cannot read.`);
    return { manifest: manifest as Manifest, key };
  });
}

function checkEncoding(zip: Buffer, entries: readonly Entry[]): void {
  const expected = zipOf(entries);
  if (expected.equals(zip)) return;
  const at = zip.findIndex((byte, index) => byte !== expected[index]);
  throw failure(
    `Its files are as signed, but the zip around them is not: it ${at === -1 ? 'is cut short' : `differs at byte ${at}`}.`,
  );
}

function checkDossier(dossier: Dossier, { question, proofs }: Manifest, checkpoint: Checkpoint): void {
  if ((dossier.version as number) !== DOSSIER_VERSION)
    throw failure(`It is of version ${dossier.version}, which this Varve cannot read.`);
  if (!isDeepStrictEqual(dossier.question, question))
    throw failure("It answers another question than the manifest's.");
  const proofOf = new Map(proofs.map((proof) => [proof.commit.number, proof]));
  for (const { number, digest, at, kind, approver } of dossier.commits) {
    const proof = proofOf.get(number);
    if (!proof || !provesInclusion(checkpoint, proof))
      throw failure(`Commit ${number} is not proved to be in the checkpoint.`);
    const { commit } = proof;
    if (
      commitDigest(commit) !== digest ||
      formatInstant(commit.at) !== at ||
      commit.kind !== kind ||
      (commit.approver === null) !== (approver === null)
    )
      throw failure(`Commit ${number} is not the one in the checkpoint.`);
  }
}
