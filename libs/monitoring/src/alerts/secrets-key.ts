import { hkdfSync, randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CompactEncrypt, compactDecrypt, errors } from 'jose';
import { createDurably, type DataFolder } from '#folder';
import { messageOf, VarveError } from '#model';

export interface Secrets {
  readonly url: string;
  /** A webhook's signing secret, PagerDuty's routing key, or an endpoint's Authorization header. */
  readonly secret?: string;
  readonly proxy?: string;
}

export const LOCKED =
  'Its secrets are encrypted with a key that this server does not have. Start the server with the secrets.key ' +
  'that encrypted them, in its data folder or as VARVE_SECRETS_KEY_FILE, or set the address and secret again';

const KEY_BYTES = 32;

/**
 * Encrypts targets' secrets, with a key that the database and its backups never see. The key file's first line
 * encrypts. Later lines only decrypt, which is how a key is replaced.
 */
export class SecretsKey {
  private readonly path: string;
  private loaded: Buffer[] = [];

  /** A named key file must be there already. */
  constructor(
    private readonly folder: DataFolder,
    keyFile?: string,
  ) {
    this.path = keyFile ?? join(folder.path, 'secrets.key');
    if (keyFile !== undefined) this.loaded = readKeys(keyFile, 'VARVE_SECRETS_KEY_FILE: ');
  }

  /** Makes the data folder's own key, if there is no key yet. */
  create(): void {
    if (this.exists()) return;
    this.folder.create();
    createDurably(this.path, `${randomBytes(KEY_BYTES).toString('base64')}\n`);
  }

  exists(): boolean {
    return this.keys.length > 0;
  }

  /** Gives a JWE. The target's name goes in, so that one target's secrets cannot be passed off as another's. */
  encrypt(name: string, secrets: Secrets): Promise<string> {
    const [key] = this.keys;
    if (!key) {
      throw new VarveError(
        'CONFLICT',
        `There is no key at ${this.path} to encrypt the target's secrets with. Send the command to a server with --url, ` +
          "or name the servers' secrets.key in VARVE_SECRETS_KEY_FILE.",
      );
    }
    return new CompactEncrypt(Buffer.from(JSON.stringify(secrets)))
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM', sub: name })
      .encrypt(key);
  }

  /** Null where no key of this server opens them. `isCurrent` is false for those that are to be encrypted again. */
  async decrypt(name: string, stored: string): Promise<{ secrets: Secrets; isCurrent: boolean } | null> {
    // Version 0.1.0 stored them as plain JSON.
    if (stored.startsWith('{')) return { secrets: JSON.parse(stored) as Secrets, isCurrent: false };
    for (const [index, key] of this.keys.entries()) {
      try {
        const { plaintext, protectedHeader } = await compactDecrypt(stored, key);
        if (protectedHeader.sub !== name) return null;
        return { secrets: JSON.parse(Buffer.from(plaintext).toString()) as Secrets, isCurrent: index === 0 };
      } catch (error) {
        if (!(error instanceof errors.JOSEError)) throw error;
      }
    }
    return null;
  }

  private get keys(): Buffer[] {
    if (this.loaded.length === 0 && existsSync(this.path)) this.loaded = readKeys(this.path);
    return this.loaded;
  }
}

function readKeys(path: string, setting = ''): Buffer[] {
  try {
    const lines = readFileSync(path, 'utf8').trim().split(/\s+/);
    if (!lines.every((line) => /^[\w+/=-]{43,}$/.test(line)))
      throw new Error('each line must be 32 random bytes or more, as `openssl rand -base64 32` writes them');
    return lines.map((line) => Buffer.from(hkdfSync('sha256', line, '', 'varve alert targets', KEY_BYTES)));
  } catch (error) {
    throw new VarveError('BAD_USER_INPUT', `${setting}Cannot use ${path}: ${messageOf(error)}`);
  }
}
