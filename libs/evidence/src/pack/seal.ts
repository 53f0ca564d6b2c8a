import { subtle } from 'node:crypto';
import type { InclusionProof, Signer, TransparencyLog } from '#integrity';
import { VarveError } from '#model';
import { formatInstant, MILLISECOND } from '#time';
import type { Dossier } from '../dossier.js';
import { RENDERED, type Renderings } from '../render/renderer.js';
import { MANIFEST, MANIFEST_VERSION, manifestText, MAX_PACK_MB, SIGNATURE } from './manifest.js';
import { type Entry, zipOf } from './zip.js';

/** The manifest and its signature are the two halves of a signed note. */
export async function sealPack(
  { question, commits }: Dossier,
  renderings: Renderings,
  log: TransparencyLog,
  signer: Signer,
): Promise<Buffer> {
  const tree = await log.latestTree();
  const key = await signer.key();
  const checkpoint = log.signed(tree, key);
  const proofs: InclusionProof[] = [];
  for (const { number } of commits) proofs.push(await log.inclusion(number, checkpoint.size));
  const entries = RENDERED.map((name): Entry => [name, Buffer.from(renderings[name])]);
  const files = entries.map(async ([name, content]) => ({
    name,
    bytes: content.length,
    sha256: Buffer.from(await subtle.digest('SHA-256', content)).toString('hex'),
  }));
  const text = manifestText({
    format: 'varve-evidence-pack',
    version: MANIFEST_VERSION,
    signedAt: formatInstant(Date.now() * MILLISECOND),
    publicKey: checkpoint.publicKey,
    question,
    files: await Promise.all(files),
    checkpoint: checkpoint.note,
    proofs,
  });
  const signature = signer.sign(text, key).slice(text.length + 1);
  const zip = zipOf([...entries, [MANIFEST, Buffer.from(text)], [SIGNATURE, Buffer.from(signature)]]);
  if (zip.length > MAX_PACK_MB * 2 ** 20)
    throw new VarveError('TOO_LARGE', `This pack would be over ${MAX_PACK_MB} MB.`);
  return zip;
}
