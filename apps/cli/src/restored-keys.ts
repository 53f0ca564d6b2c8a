import { renameSync } from 'node:fs';
import type { RestoredKeys } from '#access';
import { DataFolder } from '#folder';
import type { Draft } from '#ledger';
import { count } from '#model';
import { type Line, styled } from './output.js';

/** What a restore does about the backup's keys, and what it then tells the operator. */
export class KeyRenewal {
  private readonly folder: DataFolder;
  private keys: RestoredKeys | null = null;
  private setAside: string | null = null;

  constructor(dataDir: string) {
    this.folder = new DataFolder(dataDir);
  }

  async make(draft: Draft): Promise<void> {
    // Loaded only now: they add much to the start of every other command.
    const { localName, suspendRestoredKeys } = await import('#access');
    const { principalNamed } = await import('#ledger');
    this.keys = await suspendRestoredKeys(draft, await principalNamed(draft.session.sql, localName()));
    if (!this.keys) return;
    // The folder may also be that of the original, whose only key must not be lost.
    if (this.folder.adminKey() !== null) {
      this.setAside = `${this.folder.adminKeyPath}.${Date.now()}`;
      renameSync(this.folder.adminKeyPath, this.setAside);
    }
    // This comes before the commit, so that a crash cannot leave a store whose only key nobody has.
    this.folder.setAdminKey(this.keys.adminKey);
  }

  summary(): object {
    return { suspendedKeys: this.keys?.suspended ?? [], adminKey: this.keys?.adminKey ?? null };
  }

  describe(): Line[] {
    if (!this.keys) return [];
    const { commit, suspended, adminKey } = this.keys;
    return [
      `Commit ${commit} suspends the ${count(suspended.length, 'key')} that can read, since any may have been revoked after the backup.`,
      'See them with varve keys, and bring one back with varve keys resume. Keys that only send events work.',
      `The administrator's new key, shown this once and kept in ${this.folder.adminKeyPath}:`,
      styled('bold', `  ${adminKey}`),
      ...(this.setAside ? [`The key that was in that file is now in ${this.setAside}.`] : []),
    ];
  }
}
