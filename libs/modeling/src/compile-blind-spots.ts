import { blindSpotId, type NodeId } from '#model';
import { type Compilation, each } from './compilation.js';
import { use } from './compile-governance.js';
import type { Span } from './dates.js';
import type { DatasetEntry } from './model-schema.js';
import type { Path } from './problems.js';

export function compileBlindSpots(
  c: Compilation,
  subject: NodeId,
  { blindSpots, accepts }: Pick<DatasetEntry, 'blindSpots' | 'accepts'>,
  outer: Span,
  path: Path,
): void {
  c.speaksOf(subject, 'blindSpot', blindSpots);
  each(blindSpots, [...path, 'blindSpots'], ({ id, kind, description, ...dates }, at) => {
    const value = { kind: kind ?? 'not-understood', description };
    const key = id ?? blindSpotId(value.kind, description);
    c.say({ subject, aspect: 'blindSpot', key, value }, c.dates.within(outer, dates, at), at);
  });

  // Each acceptance is one person's decision, so an edit that makes one leaves the others standing.
  if (!accepts?.length) c.speaksOf(subject, 'acceptance', accepts);
  each(accepts, [...path, 'accepts'], ({ blindSpot, by, reason, ...dates }, at) => {
    const slot = { subject, aspect: 'acceptance', key: blindSpot } as const;
    c.speaksOfSlot(slot);
    c.say({ ...slot, value: { party: c.partyId(by), reason } }, use(c, 'party', by, outer, dates, at), at);
  });
}
