import { type Calendar, parseInstant } from '#time';
import {
  ATTESTATION,
  type Attestation,
  describeAttestation,
  describeDifference,
  describeRecord,
  DIFFERENCE,
  type Difference,
  type Recorded,
  RECORDED_BY,
} from './governance-answer.js';
import { describeMoment, describePeriod, type Line, type Moment, styled, table } from './output.js';

export const FILING =
  'id report { namespace name } periodFrom periodTo producedAt filedAt lookback reconstructed reference state cannotTell';
export interface Filing {
  readonly id: string;
  readonly report: { readonly name: string };
  readonly periodFrom: string;
  readonly periodTo: string;
  readonly producedAt: string;
  readonly filedAt: string;
  readonly lookback: number;
  readonly reconstructed: boolean;
  readonly reference: string | null;
  readonly state: string;
  readonly cannotTell: string | null;
}

export const WHOLE_FILING = `${FILING} pinned { asOf knownAt commit proposal } party { id name } ${RECORDED_BY}
  voidedBy { number at actor reason } attestation { ${ATTESTATION} }
  restatements { cause lateEvents { senders summary runCount runs { node { name } runId at sender } } commit { number at actor approver bypassedReview reason } differences { ${DIFFERENCE} } resolution { outcome } }
  resolutions { outcome refiledAs ${RECORDED_BY} }`;
export interface WholeFiling extends Filing, Recorded {
  readonly pinned: Moment;
  readonly repeated?: boolean;
  readonly voidedBy: { number: string; at: string; actor: string; reason: string } | null;
  readonly attestation: Attestation | null;
  readonly party: { readonly name: string } | null;
  readonly restatements: readonly {
    cause: 'CORRECTION' | 'UPGRADE';
    commit: Recorded['recordedBy'];
    lateEvents: { summary: string } | null;
    differences: readonly Difference[];
    resolution: object | null;
  }[];
  readonly resolutions: readonly (Recorded & { outcome: string; refiledAs: string | null })[];
}

const periodOf = ({ periodFrom, periodTo }: Filing, calendar: Calendar): string =>
  describePeriod({ validFrom: periodFrom, validTo: periodTo }, calendar);

function stateOf({ state, reconstructed }: Filing): string {
  const words = state.toLowerCase().replace('_', ' ');
  return `${state === 'RESTATED' || state === 'CANNOT_TELL' ? words.toUpperCase() : words}${reconstructed ? ', reconstructed' : ''}`;
}

export function filingRow(filing: Filing, calendar: Calendar): string[] {
  const { id, report, filedAt } = filing;
  return [
    id,
    report.name,
    periodOf(filing, calendar),
    `filed ${calendar.day(parseInstant(filedAt))}`,
    stateOf(filing),
  ];
}

export function describeFiling(filing: WholeFiling, calendar: Calendar): Line[] {
  const { id, report, pinned, lookback, party, recordedBy, restatements, resolutions, voidedBy } = filing;
  const day = (instant = ''): string => calendar.day(parseInstant(instant));
  const facts = [
    ['state', stateOf(filing)],
    [
      'filed',
      `${calendar.minute(parseInstant(filing.filedAt))}, for ${party?.name ?? 'a party that has left'}`,
    ],
    ['entered', `${day(recordedBy?.at)}, by ${recordedBy?.actor ?? ''}`],
    ['pinned', `${describeMoment(pinned, calendar)}, looking back ${lookback} days`],
    ...(filing.reference === null ? [] : [['reference', filing.reference]]),
  ];
  return [
    ...(filing.repeated ? ['This filing is on record already, so nothing was written.'] : []),
    styled('bold', `Filing ${id}: ${report.name}, ${periodOf(filing, calendar)}`),
    ...table(facts),
    ...(filing.cannotTell === null ? [] : [styled('yellow', filing.cannotTell)]),
    filing.attestation
      ? describeAttestation(filing.attestation, calendar)
      : 'It was not attested when it was filed.',
    ...(voidedBy
      ? [
          styled(
            'yellow',
            `Voided on ${day(voidedBy.at)} by ${voidedBy.actor} in commit ${voidedBy.number}: ${voidedBy.reason}`,
          ),
        ]
      : []),
    ...(filing.reconstructed
      ? [
          styled(
            'yellow',
            'It is pinned to a commit made after it was filed, so it does not show what was known then.',
          ),
        ]
      : []),
    ...restatements.flatMap(({ cause, commit, lateEvents, differences, resolution }): Line[] => [
      '',
      [
        styled(
          'bold',
          commit
            ? `Restated on ${day(commit.at)}${cause === 'UPGRADE' ? ' by an upgrade of Varve' : ''}`
            : 'Would be restated',
        ),
        styled(
          'dim',
          ` (${commit && lateEvents ? `commit ${commit.number}` : describeRecord({ recordedBy: commit })})`,
        ),
        styled('yellow', resolution || filing.state !== 'RESTATED' ? '' : '  not resolved'),
      ],
      ...(commit ? [`  ${lateEvents?.summary ?? commit.reason}`] : []),
      ...differences.flatMap((difference) => describeDifference(difference)),
    ]),
    ...resolutions.flatMap(({ outcome, refiledAs, recordedBy: by }): Line[] => [
      '',
      [
        styled(
          'bold',
          `Resolved on ${day(by?.at)} as ${outcome.toLowerCase()}${refiledAs === null ? '' : ` in filing ${refiledAs}`}`,
        ),
        styled('dim', ` (commit ${by?.number ?? ''} by ${by?.actor ?? ''})`),
      ],
      `  ${by?.reason ?? ''}`,
    ]),
  ];
}
