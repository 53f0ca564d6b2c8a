import { idOf } from './digest.js';

export const BLIND_SPOT_KINDS = [
  'online-writer',
  'unresolved',
  'other-language',
  'not-understood',
  'extraction-error',
] as const;

/** Something that may change a node's data, and that its source could not follow. The claim's key is its id. */
export interface BlindSpot {
  readonly kind: (typeof BLIND_SPOT_KINDS)[number];
  /** One or more full sentences. */
  readonly description: string;
}

/** A person's word that a blind spot of the subject can be lived with. The claim's key is the blind spot's id. */
export interface Acceptance {
  readonly party: string;
  readonly reason: string;
}

export const BLIND_SPOT_ID = /^bs-[0-9a-f]{12}$/;

/** The id follows from the evidence, so an acceptance does not cover what is found later. */
export function blindSpotId(...evidence: readonly string[]): string {
  const digits = idOf(...evidence).replaceAll('-', '');
  return `bs-${digits.slice(0, 12)}`;
}
