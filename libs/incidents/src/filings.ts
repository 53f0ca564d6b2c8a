import type { Filed } from '#audit';
import type { Instant } from '#time';
import { BASES, basisOf, isSurer, weakerOf } from './basis.js';
import type { Holding, Reading } from './spread.js';

/** A filing, with the earliest time at which it may have been produced. */
export type Produced = Filed & { readonly producedFrom: Instant };

export interface FilingAtRisk extends Reading {
  readonly filing: Produced;
  /** It was produced after the bad data is taken to have gone, which a job with no runs may have kept for it. */
  readonly afterwards: boolean;
}

/** A filing reads its report when it is produced. Oldest first. */
export function filingsAtRisk(filings: readonly Produced[], holdings: readonly Holding[]): FilingAtRisk[] {
  const inOrder = filings.toSorted((a, b) => a.producedAt - b.producedAt || a.id - b.id);
  const found = new Map<Produced, FilingAtRisk>();
  for (const risk of holdings.flatMap((holding) => risksFrom(holding, inOrder))) {
    const known = found.get(risk.filing);
    if (!known || isSurer(risk.certainty, known.certainty) || (known.afterwards && !risk.afterwards))
      found.set(risk.filing, risk);
  }
  return inOrder.flatMap((filing) => found.get(filing) ?? []);
}

function risksFrom(holding: Holding, filings: readonly Produced[]): FilingAtRisk[] {
  const { stay } = holding;
  const own = filings.filter(({ report }) => stay.arrival.node.ids.some((id) => report.ids.includes(id)));
  const during = own.flatMap((filing) => {
    const basis = basisOf(stay, {
      from: filing.producedFrom,
      to: filing.producedAt,
      versions: [],
      subset: null,
    });
    if (!basis) return [];
    return [
      {
        filing,
        holding,
        basis,
        certainty: weakerOf(holding.certainty, BASES[basis].certainty),
        afterwards: false,
      },
    ];
  });
  const { end } = stay;
  const next = end?.kind === 'INPUT_REPLACED' && own.find(({ producedAt }) => producedAt >= end.to);
  return next && !during.some(({ filing }) => filing === next)
    ? [...during, { filing: next, holding, basis: 'UNDATED', certainty: 'POSSIBLE', afterwards: true }]
    : during;
}
