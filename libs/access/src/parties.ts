import type { Snapshot } from '#ledger';
import { covers, type Instant } from '#time';

/** The surrogate ids of the parties that a model defines at that instant, by handle. */
export async function definedParties({ claims }: Snapshot, at: Instant): Promise<Map<string, string>> {
  const defined = (await claims.modeled(['party'])).filter((claim) => covers(claim, at));
  return new Map(defined.map(({ value, subject }) => [value.handle, subject]));
}
