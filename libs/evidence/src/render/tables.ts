import { mustGet } from '#model';
import type { Table, Value } from '#sheets';
import type { Account, Dossier, Place } from '../dossier.js';
import { calculationsByLine } from './calculations.js';
import { checkTexts, reachText } from './run-words.js';
import {
  citationTexts,
  marksOf,
  MEASURES,
  noticeText,
  originsText,
  ownerTexts,
  policyTexts,
  reviewText,
  sentence,
  standingTexts,
  stepNotes,
  termTexts,
  tracingText,
  Words,
} from './words.js';

const WIDTHS: Readonly<Record<string, number>> = {
  View: 17,
  Ref: 7,
  Commit: 9,
  Commits: 12,
  Kind: 14,
  Change: 11,
  Count: 9,
  Total: 9,
};

/** A heading that ends in `+` is of a column of prose. */
function columnsOf(headings: string): Table['columns'] {
  return headings
    .split('|')
    .map((heading) =>
      heading.endsWith('+') ? [heading.slice(0, -1), 60] : [heading, WIDTHS[heading] ?? 28],
    );
}

const lines = (texts: readonly string[]): string => texts.join('\n');
const placeCells = (place: Place | null): Value[] => [
  place?.namespace ?? null,
  place?.name ?? null,
  place?.field ?? null,
];
const yes = (is: boolean): string => (is ? 'Yes' : 'No');

/** The sheets of a pack's workbook. Both views share each sheet, so that a filter compares them. */
export function tablesOf(dossier: Dossier): Table[] {
  const words = new Words(dossier);
  const inViews = (name: string, headings: string, rowsOf: (account: Account) => Value[][]): Table => ({
    name,
    columns: columnsOf(`View|${headings}`),
    rows: words.views.flatMap(([title, account]) => rowsOf(account).map((row) => [title, ...row])),
  });
  return [
    summaryOf(words),
    correctionsOf(words),
    inViews(
      'Sources',
      'Ref|Kind|Name+|Namespace|System|Type|Known by|Standing|Owners+|Description+|Terms+|Policies+|Critical|Other names+',
      (account) =>
        words
          .inRefOrder(account.nodes)
          .map((node) => [
            ...[
              words.ref(node.id),
              sentence(node.kind),
              node.name,
              node.namespace,
              node.system,
              node.type,
              originsText(node),
            ],
            ...[
              lines(standingTexts(node)),
              lines(ownerTexts(node)),
              node.description,
              lines(termTexts(node, account)),
            ],
            ...[
              lines(policyTexts(node, account)),
              yes(node.critical),
              lines(node.aliases.map(({ namespace, name }) => `${name} (${namespace})`)),
            ],
          ]),
    ),
    inViews(
      'Flows',
      'Ref|From+|Ref|To+|Ref|Job|Known by|Valid from|Last day|Marks|Commits|Read from+',
      ({ nodes, edges }) => {
        const names = new Map(nodes.map(({ id, name }) => [id, name]));
        const end = (id: string | null): Value[] =>
          id === null ? [null, null] : [words.ref(id), mustGet(names, id)];
        return edges.map((edge) => [
          ...[edge.from, edge.to, edge.via].flatMap(end),
          originsText(edge),
          words.stamp(edge.validFrom),
          edge.validTo === null ? null : words.lastDay(edge.validTo),
          lines(marksOf(edge)),
          edge.commits.join(', '),
          lines(citationTexts(edge)),
        ]);
      },
    ),
    inViews('Lines', 'Line|Type|Tracing|Owners+|Description+|Terms+|Policies+|Critical', (account) =>
      account.lines.map((line) => [
        line.name,
        line.type,
        tracingText(line),
        lines(ownerTexts(line)),
        line.description,
        lines(termTexts(line, account)),
        lines(policyTexts(line, account)),
        yes(line.critical),
      ]),
    ),
    inViews(
      'Traces',
      'Line|To namespace|To|To field|From namespace|From|From field|Job|Rules+|Notes',
      (account) =>
        account.lines.flatMap(({ name, trace }) =>
          trace
            .flatMap((index) => account.steps[index] ?? [])
            .map((step) => [
              name,
              ...placeCells(step.to),
              ...placeCells(step.from),
              step.via?.name ?? null,
              lines(step.rules),
              lines(stepNotes(step)),
            ]),
        ),
    ),
    inViews('Calculations', 'Line|Of|Job|Calculation+|Known by|Since|Before that+', (account) =>
      calculationsByLine(account).map(({ line, title, job, expression, origin, changedAt, previous }) => [
        line,
        title,
        job.name,
        expression,
        sentence(origin),
        changedAt && words.day(changedAt),
        previous,
      ]),
    ),
    inViews(
      'Manual steps',
      'Ref|Name+|Type|Control+|Performer|Frequency|Evidence+|Commit|Review',
      ({ nodes }) =>
        words
          .inRefOrder(nodes.filter(({ manual }) => manual))
          .flatMap(({ id, name, type, controls }): Value[][] =>
            controls.length === 0
              ? [[words.ref(id), name, type, 'No control is recorded']]
              : controls.map(({ description, performer, frequency, evidence, commit }) => [
                  words.ref(id),
                  name,
                  type,
                  description,
                  performer.name,
                  frequency,
                  evidence,
                  commit,
                  reviewText(words.commit(commit)),
                ]),
          ),
    ),
    inViews('Findings', 'Finding|Namespace|Name+|Field|Message+|Policy|Uncertain', ({ findings }) =>
      findings.map(({ kind, node, message, policy, uncertain }) => [
        sentence(kind),
        ...placeCells(node),
        message,
        policy,
        yes(uncertain),
      ]),
    ),
    inViews('Failed runs and checks', 'What|Namespace|Name+|Since|Job|Run|Message+|Checks+', ({ runs }) =>
      runs
        ? [
            ...runs.failures.map((failure) => [
              sentence(failure.kind),
              failure.node.namespace,
              failure.node.name,
              words.stamp(failure.since),
              failure.job,
              failure.runId,
              failure.message,
              lines(checkTexts(failure)),
            ]),
            ['Looked at', null, reachText(runs)],
          ]
        : [],
    ),
    inViews('Coverage', 'Measure+|Count|Total', ({ coverage }) =>
      MEASURES.map(([key, label]) => [
        [label, coverage[key].cannotTell ?? []].flat().join(': cannot tell. '),
        coverage[key].count,
        coverage[key].total,
      ]),
    ),
    inViews(
      'Attestation',
      'Standing|For|By|Statement+|True as of|Known at commit|Review by|Commit',
      ({ attestation }) => {
        if (!attestation) return [[words.attestation(null)]];
        const { party, attestedAsOf, attestedCommit, reviewBy, commit } = attestation;
        return [
          [
            words.attestation(attestation),
            party?.name ?? null,
            words.authorship(commit),
            words.commit(commit).reason,
            words.stamp(attestedAsOf),
            attestedCommit,
            words.lastDay(reviewBy),
            commit,
          ],
        ];
      },
    ),
    inViews('Terms', 'Id|Name|Definition+|Status|Commit', ({ terms }) =>
      terms.map(({ id, name, definition, status, commit }) => [id, name, definition, status, commit]),
    ),
    inViews('Policies', 'Id|Name|Kind|Description+|Retention|Reference|Commit', ({ policies }) =>
      policies.map(({ id, name, kind, description, retention, reference, commit }) => [
        id,
        name,
        kind,
        description,
        retention,
        reference,
        commit,
      ]),
    ),
    {
      name: 'Commits',
      columns: columnsOf('Commit|Recorded|Kind|By|Review|Model|Proposal|Correction|Reason+|Digest+'),
      rows: dossier.commits.map((commit) => {
        const { number, at, kind, model, proposal, correction, reason, digest } = commit;
        return [
          number,
          words.stamp(at),
          sentence(kind),
          words.authorship(number),
          reviewText(commit),
          model,
          proposal,
          yes(correction),
          reason,
          digest,
        ];
      }),
    },
  ];
}

function summaryOf(words: Words): Table {
  const { question, notices } = words.dossier;
  return {
    name: 'Summary',
    columns: [
      ['Evidence pack', 20],
      ['', 120],
    ],
    rows: [
      ['Report', question.report.name],
      ['Namespace', question.report.namespace],
      ...notices.map((notice) => ['NOTICE', noticeText(notice)]),
      ['Corrections', words.verdict()],
      ...words.facts(),
      ['Time zone', `Every date and time in this workbook is in ${question.timeZone}.`],
    ],
  };
}

function correctionsOf(words: Words): Table {
  return {
    name: 'Corrections',
    columns: columnsOf(
      'Commit|Recorded|By|Review|Reason+|Resolution+|Change|Kind|Namespace|Name|Field|Before+|After+',
    ),
    rows: words.dossier.corrections.flatMap((correction) => {
      const commit = words.commit(correction.commit);
      const about = [
        commit.number,
        words.stamp(commit.at),
        words.changedBy(correction),
        reviewText(commit),
        words.why(correction),
        words.resolution(correction),
      ];
      return correction.differences.map(({ change, category, node, before, after }) => [
        ...about,
        sentence(change),
        sentence(category),
        ...placeCells(node),
        before,
        after,
      ]);
    }),
  };
}
