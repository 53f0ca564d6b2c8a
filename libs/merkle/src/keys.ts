// Ed25519 keys in the one-line forms that the tools of transparency logs share.
import { createPrivateKey, createPublicKey, hash, type KeyObject, randomBytes } from 'node:crypto';
import { VarveError } from '#model';
import { fromBase64, toBase64 } from './base64.js';

const ED25519 = Uint8Array.of(1);
const KEY_BYTES = 32;
/** What DER puts before the bytes of an Ed25519 key (RFC 8410). */
const DER = { private: '302e020100300506032b657004220420', public: '302a300506032b6570032100' };
const PRIVATE = 'PRIVATE+KEY+';

export interface VerifierKey {
  readonly name: string;
  /** Eight hex digits. */
  readonly id: string;
  readonly key: KeyObject;
  /** `name+id+base64` */
  readonly text: string;
}

export interface SigningKey {
  readonly verifier: VerifierKey;
  readonly secret: KeyObject;
}

export const isKeyName = (name: string): boolean => /^[^\s+\p{Cc}\p{Surrogate}]+$/u.test(name);

export const newKeyName = (): string => `varve/${randomBytes(8).toString('hex')}`;

/** The text of a new private key. */
export function newSigningKey(name: string): string {
  if (!isKeyName(name))
    throw new VarveError('BAD_USER_INPUT', "A key's name cannot be empty, or hold a space or a plus sign.");
  const seed = randomBytes(KEY_BYTES);
  return PRIVATE + format(name, signingKeyOf(name, seed).verifier.id, seed);
}

export function parseSigningKey(text: string): SigningKey {
  const parts = text.startsWith(PRIVATE) ? parse(text.slice(PRIVATE.length)) : null;
  const key = parts && signingKeyOf(parts.name, parts.bytes);
  if (key && key.verifier.id === parts.id) return key;
  throw new VarveError('BAD_USER_INPUT', 'This is not a signing key, which reads PRIVATE+KEY+name+id+key.');
}

export function parseVerifierKey(text: string): VerifierKey {
  if (text.trim().startsWith(PRIVATE))
    throw new VarveError('BAD_USER_INPUT', 'This is the private key. Give the public one.');
  const parts = parse(text);
  const key = parts && verifierKeyOf(parts.name, parts.bytes);
  if (key && key.id === parts.id) return key;
  throw new VarveError('BAD_USER_INPUT', 'This is not a public key, which reads name+id+key.');
}

function signingKeyOf(name: string, seed: Buffer): SigningKey {
  const key = Buffer.concat([Buffer.from(DER.private, 'hex'), seed]);
  const secret = createPrivateKey({ key, format: 'der', type: 'pkcs8' });
  const bytes = createPublicKey(secret).export({ format: 'der', type: 'spki' }).subarray(-KEY_BYTES);
  return { secret, verifier: verifierKeyOf(name, bytes) };
}

function verifierKeyOf(name: string, bytes: Buffer): VerifierKey {
  const id = hash('sha256', Buffer.concat([Buffer.from(`${name}\n`), ED25519, bytes]), 'hex').slice(0, 8);
  const der = Buffer.concat([Buffer.from(DER.public, 'hex'), bytes]);
  const key = createPublicKey({ key: der, format: 'der', type: 'spki' });
  return { name, id, key, text: format(name, id, bytes) };
}

function format(name: string, id: string, bytes: Buffer): string {
  return `${name}+${id}+${toBase64(Buffer.concat([ED25519, bytes]))}`;
}

function parse(text: string): { name: string; id: string; bytes: Buffer } | null {
  const [, name = '', id = '', encoded = ''] = /^([^+]+)\+([0-9a-f]{8})\+(.+)$/.exec(text.trim()) ?? [];
  const typed = fromBase64(encoded);
  if (!isKeyName(name) || typed?.length !== KEY_BYTES + 1 || typed[0] !== ED25519[0]) return null;
  return { name, id, bytes: typed.subarray(1) };
}
