import { filingsIn, reportOf } from '#audit';
import type { Views } from '#governance';
import { diagnose } from '#incidents';
import type { Head, Ledger } from '#ledger';
import { lineageOf, View } from '#lineage';
import { getOrCreate, type NodeId } from '#model';
import { covers, DAY, type Instant, type Period } from '#time';

export type IsEvidence = (event: { readonly source: NodeId; readonly at: Instant }) => boolean;

/**
 * Tells the events that filings rest on: those of whatever is upstream of a report, as filed or as now known, from
 * the start of the filing's lookback until the report was produced.
 */
export async function filedEvidence(ledger: Ledger, head: Head, now: Instant): Promise<IsEvidence> {
  const views: Views = async (at) => View.open(ledger, await ledger.moments().resolve(at));
  const bySource = new Map<NodeId, Period[]>();
  const ofAllSources: Period[] = [];
  for (const filing of await filingsIn(await View.open(ledger, { head, asOf: now }))) {
    const { producedAt, lookback } = filing;
    const period = { from: producedAt - lookback * DAY, to: producedAt + 1 };
    for (const known of ['AS_FILED', 'NOW'] as const) {
      const report = await reportOf(filing, known, views);
      const { view, nodes, truncated } = await lineageOf(report, { direction: 'UPSTREAM', lookback });
      if (truncated) ofAllSources.push(period);
      // A job that only checks a dataset is upstream of nothing, and yet a pack shows its failures.
      const { troubles } = await diagnose(report, lookback, ledger.zones.at(head.number));
      const failed = troubles.flatMap(({ run }) => run?.job ?? []);
      const names = [...nodes, ...failed].flatMap((node) => node.names.map(({ id }) => id));
      for (const source of (await view.snapshot.spellings(names, view.rules)).flat())
        getOrCreate(bySource, source, () => []).push(period);
    }
  }
  return ({ source, at }) =>
    [ofAllSources, bySource.get(source) ?? []].some((periods) =>
      periods.some((period) => covers(period, at)),
    );
}
