import { LRUCache } from 'lru-cache';
import { type NodeId, once, RULE_ASPECTS, Rules } from '#model';
import { ClaimReader } from './claim-reader.js';
import type { Session } from './contents.js';
import { EventReader } from './event-reader.js';
import type { Head } from './head.js';
import { LinkReader } from './links.js';
import { NameReader } from './names.js';
import { Overlay, type Uncommitted } from './overlay.js';
import { spellingsOf } from './spellings.js';

/** Rules by the commit that last changed them. */
export class RulesCache extends LRUCache<number, Rules> {
  constructor() {
    super({ max: 64 });
  }
}

/** The ledger as it was known at one commit, or as it would be with an overlay committed on top of that. */
export class Snapshot {
  readonly commit: number;
  readonly claims: ClaimReader;
  readonly links: LinkReader;
  readonly names: NameReader;
  readonly events: EventReader;
  private readonly overlaidRules = once(async () => new Rules(await this.claims.modeled(RULE_ASPECTS)));

  constructor(
    readonly session: Session,
    private readonly head: Pick<Head, 'number' | 'lastClaim' | 'rulesCommit'>,
    private readonly rulesCache: RulesCache,
    readonly overlay: Overlay | null = null,
  ) {
    const commit = (this.commit = head.number);
    if (overlay && overlay.base.number !== commit)
      throw new Error(`An overlay of commit ${overlay.base.number} cannot lie over commit ${commit}`);
    this.claims = new ClaimReader(session, commit, overlay);
    this.links = new LinkReader(session, commit, overlay);
    this.names = new NameReader(session.sql, commit, overlay);
    this.events = new EventReader(session, commit);
  }

  /** As if just this were committed next. It writes nothing, and derives nothing from a change of rules. */
  async with({ change, nodes = [], parties, spellings }: Uncommitted): Promise<Snapshot> {
    const known = new Set((await this.names.byIds(nodes.map(({ id }) => id))).map(({ id }) => id));
    const layer = { change, nodes: nodes.filter(({ id }) => !known.has(id)), parties, spellings };
    const overlay = new Overlay(this.head, [...(this.overlay?.layers ?? []), layer]);
    return new Snapshot(this.session, this.head, this.rulesCache, overlay);
  }

  /** For each node, the ids under which events name it. */
  spellings(ids: readonly NodeId[], rules: Rules): Promise<NodeId[][]> {
    return spellingsOf(this.session.sql, ids, rules, this.overlay);
  }

  async rules(): Promise<Rules> {
    if (this.overlay?.changesRules) return this.overlaidRules();
    const { rulesCommit } = this.head;
    const cached = this.rulesCache.get(rulesCommit);
    if (cached) return cached;
    const rules = new Rules(await new ClaimReader(this.session, rulesCommit, null).modeled(RULE_ASPECTS));
    this.rulesCache.set(rulesCommit, rules);
    return rules;
  }
}
