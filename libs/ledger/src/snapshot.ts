import { LRUCache } from 'lru-cache';
import { type NodeId, RULE_ASPECTS, Rules } from '#model';
import { ClaimReader } from './claim-reader.js';
import type { Session } from './contents.js';
import { EventReader } from './event-reader.js';
import { LinkReader } from './links.js';
import { NameReader } from './names.js';
import { spellingsOf } from './spellings.js';

/** Rules by the commit that last changed them. */
export class RulesCache extends LRUCache<number, Rules> {
  constructor() {
    super({ max: 64 });
  }
}

/** The ledger as it was known at one commit. */
export class Snapshot {
  readonly claims: ClaimReader;
  readonly links: LinkReader;
  readonly names: NameReader;
  readonly events: EventReader;

  constructor(
    readonly session: Session,
    readonly commit: number,
    private readonly rulesCommit: number,
    private readonly rulesCache: RulesCache,
  ) {
    this.claims = new ClaimReader(session, commit);
    this.links = new LinkReader(session, commit);
    this.names = new NameReader(session.sql, commit);
    this.events = new EventReader(session, commit);
  }

  /** For each node, the ids under which events name it. */
  spellings(ids: readonly NodeId[], rules: Rules): Promise<NodeId[][]> {
    return spellingsOf(this.session.sql, ids, rules);
  }

  async rules(): Promise<Rules> {
    const cached = this.rulesCache.get(this.rulesCommit);
    if (cached) return cached;
    const rules = new Rules(await new ClaimReader(this.session, this.rulesCommit).modeled(RULE_ASPECTS));
    this.rulesCache.set(this.rulesCommit, rules);
    return rules;
  }
}
