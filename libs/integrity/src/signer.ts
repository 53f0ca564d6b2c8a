import { accessSync, constants, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createDurably, type DataFolder, writeDurably } from '#folder';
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

/** Holds the signing key, which the database never sees, and the last checkpoint that it signed. */
export class Signer {
  readonly checkpointPath: string;
  private readonly keyPath: string;
  private loaded: SigningKey | null = null;

  /** A named key file must be there already. The data folder's own is made when it is first needed. */
  constructor(
    private readonly folder: DataFolder,
    keyFile?: string,
  ) {
    const ownPath = join(folder.path, 'signing.key');
    this.keyPath = keyFile ?? ownPath;
    if (keyFile !== undefined) this.loaded = readKey(keyFile, 'VARVE_SIGNING_KEY_FILE: ');
    this.checkpointPath = `${keyFile !== undefined && isWritable(dirname(keyFile)) ? keyFile : ownPath}.checkpoint`;
  }

  /** As `parseVerifierKey` reads it. */
  get publicKey(): string {
    return this.key.verifier.text;
  }

  /** Gives a signed note. A text whose first line is the key's name could pass for a checkpoint, and is refused. */
  sign(text: string): string {
    if (text.startsWith(`${this.key.verifier.name}\n`)) throw new Error('Only the log signs checkpoints');
    return signNote(text, this.key);
  }

  /** For the log alone, once it has seen that the tree extends the last checkpoint. */
  signTree(tree: TreeHead): string {
    const note = signCheckpoint(tree, this.key);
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

  private get key(): SigningKey {
    if (!this.loaded && !existsSync(this.keyPath)) {
      this.folder.create();
      createDurably(this.keyPath, `${newSigningKey(newKeyName())}\n`);
    }
    return (this.loaded ??= readKey(this.keyPath));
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
