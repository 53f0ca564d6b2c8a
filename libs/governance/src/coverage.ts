import type { GraphNode, View } from '#lineage';
import { type Origin, ORIGINS, VarveError } from '#model';
import { attestationOf, type Standing } from './attestation.js';
import type { Finding, Inquiry } from './finding.js';
import { findingsOf, type Survey, surveyOf } from './findings.js';
import { isCritical, isDefined } from './glossary.js';
import { hasOwner } from './ownership.js';
import { isTraced, type Tracing } from './report-fields.js';
import { ownLookbackOf } from './report-period.js';
import { mayNotTell, pastTheLimit } from './verdicts.js';

export interface Share {
  readonly count: number;
  readonly total: number;
  /** Why the true share may be another, where that is so. */
  readonly cannotTell?: string;
}

export interface FieldCoverage {
  readonly node: GraphNode;
  readonly tracing: Tracing;
  readonly cannotTell: string | null;
  readonly owned: boolean;
  readonly defined: boolean;
  readonly critical: boolean;
}

export interface Coverage extends Record<
  'traced' | 'tracedExactly' | 'owned' | 'defined' | 'attested' | 'upstreamOwned',
  Share
> {
  readonly view: View;
  readonly lookback: number;
  readonly survey: Survey;
  readonly report: GraphNode;
  readonly fields: readonly FieldCoverage[];
  /** Of the edges upstream. One that several sources claim counts for each. */
  readonly origins: readonly (Share & { readonly origin: Origin })[];
  readonly attestation: Standing | null;
  readonly findings: readonly Finding[];
  readonly truncated: boolean;
}

function shareOf<T>(items: readonly T[], counts: (item: T) => boolean, cannotTell?: string | null): Share {
  return { count: items.filter(counts).length, total: items.length, ...(cannotTell && { cannotTell }) };
}

export async function coverageOf(report: GraphNode, inquiry: Inquiry): Promise<Coverage> {
  if (report.kind !== 'DATASET')
    throw new VarveError('BAD_USER_INPUT', 'Coverage is of a report or another dataset.');
  const inspection = { ...inquiry, lookback: inquiry.lookback ?? (await ownLookbackOf(report)) };
  const survey = await surveyOf(report, inspection.lookback);
  const { upstream, traces } = survey;
  const fields = await Promise.all(
    survey.fields.map(async (node): Promise<FieldCoverage> => {
      const [owned, defined, critical] = await Promise.all([
        hasOwner(node),
        isDefined(node),
        isCritical(node),
      ]);
      return {
        node,
        tracing: traces.tracingOf(node),
        cannotTell: traces.reasonOf(node),
        owned,
        defined,
        critical,
      };
    }),
  );
  const attestation = await attestationOf(report, inspection.views, inspection.filedAt);
  const ofLines = fields.find(({ cannotTell }) => cannotTell !== null)?.cannotTell;
  const ofUpstream = upstream.truncated && mayNotTell(report.view) ? pastTheLimit(report.view) : null;
  const ofAttestation =
    attestation?.changes.length === 0 && !attestation.overdue ? attestation.cannotTell : null;
  return {
    ...{ view: report.view, survey, report, fields, attestation },
    lookback: inspection.lookback,
    traced: shareOf(fields, ({ tracing }) => isTraced(tracing), ofLines),
    tracedExactly: shareOf(fields, ({ tracing }) => tracing === 'EXACT', ofLines),
    owned: shareOf(fields, ({ owned }) => owned),
    defined: shareOf(fields, ({ defined }) => defined),
    attested: shareOf(fields, () => attestation?.current ?? false, ofAttestation),
    upstreamOwned: shareOf(
      await Promise.all(upstream.nodes.slice(1).map((node) => hasOwner(node))),
      Boolean,
      ofUpstream,
    ),
    origins: ORIGINS.map((origin) => ({
      origin,
      ...shareOf(upstream.edges, ({ origins }) => origins.includes(origin), ofUpstream),
    })),
    findings: await findingsOf(survey, inspection),
    truncated: upstream.truncated || traces.lineage.truncated,
  };
}
