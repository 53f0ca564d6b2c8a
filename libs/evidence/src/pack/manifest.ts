import type { InclusionProof } from '#integrity';
import type { Question, Time } from '../dossier.js';

export const MANIFEST_VERSION = 1;
export const [MANIFEST, SIGNATURE] = ['manifest.json', 'manifest.sig'];
export const MAX_PACK_MB = 512;

export interface Manifest {
  readonly format: 'varve-evidence-pack';
  readonly version: typeof MANIFEST_VERSION;
  readonly signedAt: Time;
  /** Says who claims to have signed. Only a key from elsewhere says who did. */
  readonly publicKey: string;
  readonly question: Question;
  /** In the order of the zip. */
  readonly files: readonly { readonly name: string; readonly bytes: number; readonly sha256: string }[];
  readonly checkpoint: string;
  readonly proofs: readonly InclusionProof[];
}

/** In ASCII, so that no two runs of bytes decode to the same text. */
export function manifestText(manifest: Manifest): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(manifest, null, 1).replace(/[^\n -~]/g, escape)}\n`;
}

/** ASCII letters, digits and hyphens alone, so that it is safe in a header, a shell and any file system. */
export function fileNameOf({ report, filing, asOf, commit, nowCommit }: Question): string {
  const words = report.name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .match(/[a-z\d]+/gi) ?? ['report'];
  const name = words.join('-').slice(-60).replace(/^-/, '');
  const what =
    filing !== null
      ? `filing-${filing}`
      : asOf.slice(0, 10) + (commit === nowCommit ? '' : `-commit-${commit}`);
  return `evidence-${name}-${what}-at-${nowCommit}.zip`;
}
