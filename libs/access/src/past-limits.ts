import type { Snapshot } from '#ledger';
import { ACCESS_SOURCE, type Grant, groupBy, withAspect } from '#model';
import { covers, type Instant } from '#time';
import { namespacesOf } from './caller.js';
import { delegated } from './grants.js';

/** Gives the namespaces that the principal with this subject could send events to at an instant, or null for any. */
export type PastLimits = (subject: string, at: Instant) => readonly string[] | null;

export async function pastProducerLimits({ claims }: Snapshot): Promise<PastLimits> {
  const bySubject = groupBy(await claims.ofSources([ACCESS_SOURCE], ['MODELED']), ({ subject }) => subject);
  const grantsAt = (subject: string, at: Instant): Grant[] => {
    const held = bySubject.get(subject)?.filter((claim) => covers(claim, at)) ?? [];
    return [
      ...withAspect(held, 'grant').map(({ value }) => value),
      ...withAspect(held, 'groupRights').flatMap(({ value }) => value.grants),
    ];
  };
  return (subject, at) => {
    const person = withAspect(bySubject.get(subject) ?? [], 'key').find((key) => covers(key, at))?.value
      .actsFor;
    const own = grantsAt(subject, at);
    const namespaces = namespacesOf(
      { grants: person ? delegated(own, grantsAt(person, at)) : own },
      'PRODUCER',
    );
    // An event was taken with no grant only from a sender that needed none, such as a command on its own store.
    return namespaces?.length ? namespaces : null;
  };
}
