import { byText, count, uniqueBy } from '#model';
import { Calendar, parseInstant } from '#time';
import type {
  Account,
  AttestationRecord,
  CommitRecord,
  Correction,
  Dossier,
  EdgeRecord,
  FilingRecord,
  Gap,
  Governed,
  LineRecord,
  Measure,
  NodeRecord,
  Notice,
  Place,
  Share,
  StepRecord,
  Time,
} from '../dossier.js';

export const GAPS: Record<Gap, string> = {
  NO_WRITER: 'Gap: nothing known writes it',
  BLIND_SPOT: 'Gap: it has a blind spot',
  WRITER_ENDED: "Gap: its writer's flow has ended",
  UNKNOWN_INPUTS: 'Gap: written from no known source',
};

const TRACINGS: Record<LineRecord['tracing'], string> = {
  EXACT: 'Traced field by field',
  COARSE: 'Traced, partly by whole datasets',
  UNTRACED: 'Not traced to an origin',
  CANNOT_TELL: 'Cannot tell',
};

export const tracingText = ({ tracing, cannotTell }: LineRecord): string =>
  cannotTell === undefined ? TRACINGS[tracing] : `${TRACINGS[tracing]}. ${cannotTell}`;

export const MEASURES: readonly (readonly [Measure, string])[] = [
  ['traced', 'Lines traced to declared origins'],
  ['tracedExactly', 'Lines traced field by field'],
  ['owned', 'Lines with an owner'],
  ['defined', 'Lines with an approved term'],
  ['attested', 'Lines under a current attestation'],
  ['upstreamOwned', 'Sources and jobs with an owner'],
];

const STATES: Record<FilingRecord['state'], string> = {
  AS_FILED: 'They cancel out.',
  RESTATED: 'The filing is restated, and its owner has yet to resolve that.',
  IMMATERIAL: 'Its owner has resolved the restatement as immaterial.',
  REFILED: 'Its owner has refiled.',
  CANNOT_TELL: 'Varve cannot tell whether there are more.',
  VOID: 'The filing is void.',
};

/** `CHECK_VIOLATED` as "Check violated". */
export const sentence = (code: string): string =>
  code.charAt(0) + code.slice(1).toLowerCase().replaceAll('_', ' ');

export const noticeText = ({ kind, message }: Notice): string => `${sentence(kind)}. ${message}`;

export const titleOf = ({ name, field }: Place): string => (field === null ? name : `${name} › ${field}`);

export const shareText = ({ count: part, total, cannotTell }: Share): string =>
  total === 0
    ? 'none to count'
    : `${cannotTell ? 'Cannot tell: ' : ''}${part} of ${total}${cannotTell ? ' known' : ''}`;

export function reviewText({ review, approver }: CommitRecord): string {
  if (review === null) return 'Not subject to review';
  return review === 'APPROVED'
    ? `Approved by ${approver ?? ''}`
    : review === 'BYPASSED'
      ? 'BYPASSED REVIEW'
      : 'UNREVIEWED';
}

export function ownerTexts({ owners }: Governed): string[] {
  const texts = owners.map(
    ({ party, role, inheritedFrom }) =>
      `${sentence(role.toUpperCase())}${inheritedFrom ? ` of its ${inheritedFrom.toLowerCase()}` : ''}: ${party.name}`,
  );
  return owners.some(({ role }) => role === 'owner') ? texts : ['No owner', ...texts];
}

export function standingTexts({ declaredOrigin, gap, blindSpots = [], frontier }: NodeRecord): string[] {
  return [
    declaredOrigin ? 'Data is captured here' : [],
    gap ? GAPS[gap] : [],
    blindSpots.map(({ id, description, accepted }) => {
      const decision = accepted
        ? `Accepted by ${accepted.by?.name ?? 'a person who has left'} in commit ${accepted.commit}: ${accepted.reason}`
        : 'Nobody has accepted it.';
      return `Blind spot ${id}: ${description} ${decision}`;
    }),
    frontier ? 'The walk stopped here' : [],
  ].flat();
}

export const originsText = ({ origins }: Pick<EdgeRecord, 'origins'>): string => sentence(origins.join(', '));

export function marksOf(edge: Pick<EdgeRecord, 'provisional' | 'ended'>): string[] {
  return [edge.provisional ? 'Provisional' : [], edge.ended ? 'Ended' : []].flat();
}

const LINES_NAMED = 4;
/** The list of commits has each reason in full. */
const REASON_SHOWN = 160;

/** The dossier has every line, and each file's digest. */
export function citationTexts({ citations }: EdgeRecord): string[] {
  return citations.map(({ file, tab, sourceCommit, lines }) => {
    const commit = sourceCommit?.replace(/^(\w{12})\w+/, '$1');
    const unit = (tab === null ? 'line' : 'row') + (lines.length > 1 ? 's' : '');
    const rest = lines.length > LINES_NAMED ? ` and ${lines.length - LINES_NAMED} more` : '';
    return `${file}${tab === null ? '' : `, tab ${tab}`}, ${unit} ${lines.slice(0, LINES_NAMED).join(', ')}${rest}${commit === undefined ? '' : `, git commit ${commit}`}`;
  });
}

export function stepNotes(step: StepRecord): string[] {
  const { coarse, inferred, start } = step;
  return [
    coarse ? 'No field detail' : [],
    inferred ? 'Inferred from SQL' : [],
    marksOf(step),
    start === null ? [] : start === 'ORIGIN' ? 'From a declared origin' : GAPS[start],
  ].flat();
}

export function termTexts({ terms }: Governed, account: Account): string[] {
  return terms.flatMap(({ id, field }) =>
    account.terms
      .filter((term) => term.id === id)
      .map(
        ({ name, status, definition }) =>
          `${field === null ? '' : `Field ${field} is `}${name}${status === 'approved' ? '' : ` (${status})`}: ${definition}`,
      ),
  );
}

export function policyTexts({ policies, exceptions }: Governed, account: Account): string[] {
  const nameOf = (id: string): string => account.policies.find((policy) => policy.id === id)?.name ?? id;
  const ways = {
    ATTACHED: '',
    TERM: ', by its term',
    DATASET: ', by its dataset',
    FIELD: ', by a field',
    UPSTREAM: '',
  };
  return [
    ...policies.map(
      ({ id, through, from, uncertain }) =>
        `${nameOf(id)}${uncertain ? ' (possibly)' : ''}${from ? `, from ${titleOf(from)}` : ways[through]}`,
    ),
    ...exceptions.map(
      ({ policy, reason, commit }) => `Exception to ${nameOf(policy)} in commit ${commit}: ${reason}`,
    ),
  ];
}

/** The wording that depends on a whole dossier, so that its renderings agree. */
export class Words {
  readonly calendar: Calendar;
  /** The titles of the two views. */
  readonly views: readonly [readonly [string, Account], readonly [string, Account]];
  private readonly refs = new Map<string, string>();
  private readonly commits: ReadonlyMap<number, CommitRecord>;

  constructor(readonly dossier: Dossier) {
    const { question, filing, asKnownThen, asKnownNow, commits } = dossier;
    this.calendar = new Calendar(question.timeZone);
    const first = !filing ? 'As then known' : filing.reconstructed ? 'As reconstructed' : 'As filed';
    this.views = [
      [first, asKnownThen],
      ['As now known', asKnownNow],
    ];
    this.commits = new Map(commits.map((commit) => [commit.number, commit]));
    const accounts = [asKnownThen, asKnownNow];
    for (const { id } of accounts.flatMap(({ nodes }) => nodes.slice(0, 1))) this.refs.set(id, 'R');
    const upstream = uniqueBy(
      accounts.flatMap(({ nodes }) => nodes),
      ({ id }) => id,
    ).filter(({ id }) => !this.refs.has(id));
    const counts = { DATASET: 0, JOB: 0 };
    for (const { id, kind } of upstream.sort((a, b) => byText(a.system, b.system) || byText(a.name, b.name)))
      this.refs.set(id, `${kind.charAt(0)}${++counts[kind]}`);
  }

  /** A node's short label: the same in both views, in the diagram and in the tables. */
  ref(id: string): string {
    return this.refs.get(id) ?? '';
  }

  inRefOrder(nodes: readonly NodeRecord[]): NodeRecord[] {
    const ranks = new Map([...this.refs.keys()].map((id, index) => [id, index]));
    return nodes.toSorted((a, b) => (ranks.get(a.id) ?? 0) - (ranks.get(b.id) ?? 0));
  }

  commit(number: number): CommitRecord {
    const commit = this.commits.get(number);
    if (!commit) throw new Error(`The dossier lacks commit ${number}`);
    return commit;
  }

  day(time: Time): string {
    return this.calendar.day(parseInstant(time));
  }

  /** Of a period that ends at this time. */
  lastDay(time: Time): string {
    return this.calendar.day(parseInstant(time) - 1);
  }

  minute(time: Time): string {
    return `${this.calendar.minute(parseInstant(time))} ${this.calendar.zone}`;
  }

  /** For a cell of the workbook, whose summary names the zone. */
  stamp(time: Time | null): string | null {
    return time === null ? null : this.calendar.minute(parseInstant(time));
  }

  /** Varve stores events in its own name, so their senders stand in its place. */
  changedBy({ commit, lateEvents }: Correction): string {
    return lateEvents?.senders.join(', ') ?? this.authorship(commit);
  }

  why({ commit, lateEvents }: Correction): string {
    return lateEvents?.summary ?? this.commit(commit).reason;
  }

  period({ validFrom, validTo }: EdgeRecord): string {
    if (validTo === null) return validFrom === null ? 'Always' : `Since ${this.day(validFrom)}`;
    return `${validFrom === null ? 'Up' : this.day(validFrom)} to ${this.lastDay(validTo)}`;
  }

  authorship(number: number): string {
    const { author, actor } = this.commit(number);
    return author === actor ? author : `${author}, through ${actor}`;
  }

  resolution({ resolution }: Correction): string {
    const state = this.dossier.filing?.state;
    if (!resolution)
      return state === 'RESTATED' || state === 'CANNOT_TELL'
        ? 'Not yet resolved.'
        : state === 'REFILED'
          ? 'Made after the refiling.'
          : 'None is needed.';
    const { at, author, reason } = this.commit(resolution.commit);
    const outcome =
      resolution.outcome === 'IMMATERIAL'
        ? 'Immaterial'
        : `Refiled${resolution.refiledAs === null ? '' : ` as filing ${resolution.refiledAs}`}`;
    return `${outcome}, said ${author} on ${this.day(at)} in commit ${resolution.commit}: ${reason}`;
  }

  attestation(attestation: AttestationRecord | null): string {
    if (!attestation) return 'None';
    const { current, overdue, changes } = attestation;
    const flaws = [
      overdue ? 'overdue for review' : [],
      changes.length > 0 ? `${count(changes.length, 'difference')} since` : [],
    ].flat();
    if (current) return 'Current';
    return flaws.length > 0 ? `Not current: ${flaws.join(', ')}` : 'Cannot tell: the walk hit its limit';
  }

  /** The one thing that a reader should learn first. */
  verdict(): string {
    const { corrections, filing, question, asKnownThen, asKnownNow } = this.dossier;
    if (filing?.voidedBy !== undefined) {
      const { author, at, reason } = this.commit(filing.voidedBy);
      return `This filing is void, said ${author} on ${this.day(at)}: ${reason.length > REASON_SHOWN ? `${reason.slice(0, REASON_SHOWN)}…` : reason}`;
    }
    const since = filing
      ? filing.reconstructed
        ? 'since it was reconstructed'
        : 'since it was filed'
      : `since commit ${question.commit}`;
    if (!filing && question.commit === question.nowCommit)
      return 'This is the latest record, so both views are the same.';
    const isCut = filing ? filing.state === 'CANNOT_TELL' : asKnownThen.truncated || asKnownNow.truncated;
    if (corrections.length === 0 && isCut)
      return `Varve cannot tell whether the record upstream of this report has been corrected ${since}. ${filing?.cannotTell ?? 'The walk hit its limit.'}`;
    if (corrections.length === 0) return `No correction has been found upstream of this report ${since}.`;
    const made = `The record upstream of this report has had ${count(corrections.length, 'correction')} ${since}.`;
    return filing ? `${made} ${STATES[filing.state]}` : made;
  }

  /** What was asked, as labels and values. */
  facts(): (readonly [string, string])[] {
    const { question, filing } = this.dossier;
    const known = this.views.map(
      ([title, { commit, knownAt }]) =>
        [title, `What had been recorded by commit ${commit}, of ${this.minute(knownAt)}`] as const,
    );
    const dates = [
      [
        'True as of',
        `${this.minute(question.asOf)}${filing ? ', when the report was produced' : ''}`,
      ] as const,
      ...known,
      [
        'Lookback',
        question.lookback === 0
          ? 'None: only the flows in force at that moment'
          : `${count(question.lookback, 'day')}: flows that ended in that time are included`,
      ] as const,
    ];
    if (!filing) return dates;
    return [
      [
        'Filing',
        `${filing.id}, for the period ${this.day(filing.periodFrom)} to ${this.lastDay(filing.periodTo)}`,
      ],
      ['Filed', `${this.minute(filing.filedAt)}${filing.party ? `, for ${filing.party.name}` : ''}`],
      ...(filing.reference === null ? [] : [['Reference', filing.reference] as const]),
      ...dates,
    ];
  }
}
