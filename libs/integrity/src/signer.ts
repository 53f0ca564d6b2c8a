import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createDurably, type DataFolder, writeDurably } from '#folder';
import { isMarkedUnknown, type Ledger, recordFirstValue, settingHistory } from '#ledger';
import {
  type Checkpoint,
  newKeyName,
  newSigningKey,
  parseCheckpoint,
  parseNote,
  parseSigningKey,
  signCheckpoint,
  type SigningKey,
  signNote,
  type TreeHead,
} from '#merkle';
import { messageOf, VarveError } from '#model';

/** Holds the private key, which the database never sees, and the last checkpoint. It signs with the store's key alone. */
export class Signer {
  readonly checkpointPath: string;
  private readonly keyPath: string;

  /** A named key file must be there already. The data folder's own is made when a store without a key first needs one. */
  constructor(
    private readonly ledger: Ledger,
    private readonly folder: DataFolder,
    private readonly keyFile?: string,
  ) {
    const ownPath = join(folder.path, 'signing.key');
    this.keyPath = keyFile ?? ownPath;
    if (keyFile !== undefined) this.keyAtHand();
    this.checkpointPath = `${keyFile !== undefined && isWritable(dirname(keyFile)) ? keyFile : ownPath}.checkpoint`;
  }

  /** The store's, as `parseVerifierKey` reads it. */
  async publicKey(): Promise<string> {
    return (await this.recordedKey()) ?? (await this.key()).verifier.text;
  }

  /** Refuses where this server does not hold the store's key. */
  async key(): Promise<SigningKey> {
    const isMade = (await this.recordedKey()) === null && (await this.createKey());
    const own = this.keyAtHand();
    const recorded = await this.settle();
    if (own?.verifier.text === recorded) return own;
    // Another server was quicker, and a key that never signed anything would only stop the next start.
    if (isMade) rmSync(this.keyPath, { force: true });
    throw this.mismatch(recorded ?? '');
  }

  /** Gives null where this server does not hold the store's key, and never makes one. */
  async keyIfHeld(): Promise<SigningKey | null> {
    const own = this.keyAtHand();
    return own?.verifier.text === (await this.recordedKey()) ? own : null;
  }

  /** Records the key at hand if the store has none, and gives the store's. */
  async settle(): Promise<string | null> {
    const recorded = await this.recordedKey();
    const own = recorded === null ? this.keyAtHand() : null;
    if (!own) return recorded;
    await recordFirstValue(this.ledger.sql, 'signingKey', own.verifier.text);
    return this.recordedKey();
  }

  /** Refuses another key than the store's. With none at all the server can do everything but sign, which it is told. */
  async checkAtStart(warn: (message: string) => void): Promise<void> {
    const recorded = await this.settle();
    const own = this.keyAtHand();
    if (recorded === null || own?.verifier.text === recorded) return;
    if (own) throw this.mismatch(recorded);
    warn(this.mismatch(recorded).message);
  }

  /** Gives a signed note. A text whose first line is the key's name could pass for a checkpoint, and is refused. */
  sign(text: string, key: SigningKey): string {
    if (text.startsWith(`${key.verifier.name}\n`)) throw new Error('Only the log signs checkpoints');
    return signNote(text, key);
  }

  /** For the log alone, once it has seen that the tree extends the last checkpoint. */
  signTree(tree: TreeHead, key: SigningKey): string {
    const note = signCheckpoint(tree, key);
    if (tree.size > (this.lastCheckpoint()?.size ?? 0)) {
      mkdirSync(dirname(this.checkpointPath), { recursive: true, mode: 0o700 });
      writeDurably(this.checkpointPath, note);
    }
    return note;
  }

  /** Read afresh, since servers may share the file. It binds even if the key has been replaced since. */
  lastCheckpoint(): Checkpoint | null {
    if (!existsSync(this.checkpointPath)) return null;
    try {
      return parseCheckpoint(parseNote(readFileSync(this.checkpointPath, 'utf8')).text);
    } catch (error) {
      throw new VarveError('CONFLICT', `Cannot use ${this.checkpointPath}: ${messageOf(error)}`);
    }
  }

  private async recordedKey(): Promise<string | null> {
    return (await settingHistory(await this.ledger.latest(), 'signingKey')).current;
  }

  /** Read afresh, so that a change of keys needs no restart. */
  private keyAtHand(): SigningKey | null {
    if (this.keyFile !== undefined) return readKey(this.keyFile, 'VARVE_SIGNING_KEY_FILE: ');
    return existsSync(this.keyPath) ? readKey(this.keyPath) : null;
  }

  private async createKey(): Promise<boolean> {
    if (this.keyAtHand()) return false;
    if (await isMarkedUnknown(this.ledger.sql, 'signingKey')) {
      throw new VarveError(
        'CONFLICT',
        'This store was restored from a backup that does not name its signing key, and kept checkpoints would not verify under a new one. ' +
          `Copy the original's key to ${this.keyPath}, or name its file in VARVE_SIGNING_KEY_FILE. ` +
          `If it had none, or that is lost, run: varve signing-key --create ${this.keyPath}`,
      );
    }
    this.folder.create();
    return createDurably(this.keyPath, `${newSigningKey(newKeyName())}\n`);
  }

  private mismatch(recorded: string): VarveError {
    const own = this.keyAtHand()?.verifier.text;
    const cause = own
      ? `${this.keyPath} holds another, whose signatures would not verify.`
      : 'this server does not have its private half, so it cannot sign checkpoints or evidence packs.';
    const otherwise = own
      ? `To change the store's key on the record instead, run: varve signing-key --change-to '${own}' --reason "…"`
      : 'If it is lost, make another with varve signing-key --create, and record that with --change-to.';
    return new VarveError(
      'CONFLICT',
      `The store's signing key is ${recorded}, and ${cause} ` +
        `Copy the store's key to ${this.keyPath}, or name its file in VARVE_SIGNING_KEY_FILE. ${otherwise}`,
    );
  }
}

function readKey(path: string, setting = ''): SigningKey {
  try {
    return parseSigningKey(readFileSync(path, 'utf8'));
  } catch (error) {
    throw new VarveError('BAD_USER_INPUT', `${setting}Cannot use ${path}: ${messageOf(error)}`);
  }
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
