import { mustGet } from '#model';
import type { Account, Change, Governed, NodeRecord, Place } from '../dossier.js';
import { calculationsByLine } from '../render/calculations.js';
import { checkTexts, reachText } from '../render/run-words.js';
import {
  citationTexts,
  marksOf,
  originsText,
  ownerTexts,
  policyTexts,
  reviewText,
  sentence,
  standingTexts,
  stepNotes,
  termTexts,
  titleOf,
  tracingText,
  type Words,
} from '../render/words.js';
import { type Cell, type Columns, faint, type Row, strong, type Text } from './table.js';

export interface Section {
  readonly title: string;
  readonly lead?: string;
  readonly columns: Columns;
  readonly rows: readonly Row[];
  /** Its last column names commits, which can differ between views where nothing else does. */
  readonly citesCommits?: true;
  /** What is said where there is no entry. */
  readonly empty: string;
}

export function columnsOf(shares: Readonly<Record<string, number>>): Columns {
  return Object.entries(shares);
}

const placeCell = (place: Place): Cell => [titleOf(place), faint(place.namespace)];

const orNone = (texts: readonly string[]): readonly (Text | null)[] =>
  texts.length > 0 ? texts : [faint('None recorded')];

export const CHANGE_COLUMNS = columnsOf({ What: 10, Where: 26, Before: 32, After: 32 });

export function changeRow({ change, category, node, before, after }: Change): Row {
  return [
    `${sentence(category)} ${change.toLowerCase()}`,
    node && placeCell(node),
    before ?? faint('–'),
    after ?? faint('–'),
  ];
}

function runSections({ runs }: Account, words: Words): Section[] {
  if (!runs) return [];
  const rows = runs.failures.map((failure): Row => [
    [strong(sentence(failure.kind)), faint(`Since ${words.minute(failure.since)}`)],
    placeCell(failure.node),
    [failure.job, faint(failure.runId)],
    [failure.message, ...checkTexts(failure)],
  ]);
  const columns = columnsOf({ What: 17, Where: 23, Run: 24, Detail: 36 });
  return [
    {
      title: 'Failed runs and checks',
      lead: reachText(runs),
      columns,
      rows,
      empty: 'None was found among those runs.',
    },
  ];
}

/** The tables of one view. */
export function sectionsOf(account: Account, words: Words): Section[] {
  const { nodes, edges, lines, steps, findings, policies, attestation } = account;
  const ordered = words.inRefOrder(nodes);
  const names = new Map(nodes.map(({ id, name }) => [id, name]));
  const end = (id: string | null): Row =>
    id === null ? [null, null] : [strong(words.ref(id)), mustGet(names, id)];
  const governance = (one: Governed): Row => [
    ownerTexts(one).map((text) => (text === 'No owner' ? strong(text) : text)),
    [
      ...orNone([one.description ?? [], termTexts(one, account)].flat()),
      one.critical ? strong('Critical data element') : null,
    ],
    orNone(policyTexts(one, account)),
  ];
  const nodeRow = (node: NodeRecord): Row => [
    strong(words.ref(node.id)),
    [
      strong(node.name),
      faint(node.namespace),
      ...node.aliases.flatMap(({ namespace, name }) => [faint(`Also: ${name}`), faint(namespace)]),
    ],
    [node.system, faint(node.type)],
    [
      originsText(node),
      ...standingTexts(node).map((text) => (node.gap || node.frontier ? strong(text) : faint(text))),
    ],
    ...governance(node),
  ];
  const nodeColumns = columnsOf({
    Ref: 5,
    Name: 19,
    System: 12,
    Origin: 11,
    Owners: 15,
    Definition: 19,
    Policies: 19,
  });
  const recorded = (commit: number): Cell => [`Commit ${commit}`, faint(reviewText(words.commit(commit)))];

  return [
    {
      title: 'Gaps and findings',
      columns: columnsOf({ Finding: 14, Where: 36, Detail: 50 }),
      rows: findings.map(({ kind, node, message, policy, uncertain }) => [
        strong(sentence(kind)),
        placeCell(node),
        [message, faint(policy && `Policy ${policy}${uncertain ? ', which may not reach this far' : ''}`)],
      ]),
      empty: 'None was found.',
    },
    ...runSections(account, words),
    {
      title: 'Attestation',
      columns: columnsOf({
        Standing: 16,
        'Attested for': 18,
        Statement: 36,
        'What was attested': 18,
        'Review by': 12,
      }),
      rows: (attestation ? [attestation] : []).map(
        ({ party, commit, attestedAsOf, attestedCommit, reviewBy }) => [
          strong(words.attestation(attestation)),
          [party?.name ?? null, faint(`By ${words.authorship(commit)}`)],
          [
            words.commit(commit).reason,
            faint(`Commit ${commit}, of ${words.minute(words.commit(commit).at)}`),
          ],
          [`As of ${words.day(attestedAsOf)}`, faint(`As known at commit ${attestedCommit}`)],
          words.lastDay(reviewBy),
        ],
      ),
      empty: 'No owner had attested this lineage.',
    },
    ...(attestation?.changes.length
      ? [
          {
            title: 'Differences since the attestation',
            columns: CHANGE_COLUMNS,
            rows: attestation.changes.map(changeRow),
            empty: '',
          },
        ]
      : []),
    {
      title: 'The report and its sources',
      columns: nodeColumns,
      rows: ordered.filter(({ kind }) => kind === 'DATASET').map(nodeRow),
      empty: '',
    },
    {
      title: 'Jobs',
      columns: nodeColumns,
      rows: ordered.filter(({ kind }) => kind === 'JOB').map(nodeRow),
      empty: 'No job is known upstream.',
    },
    {
      title: 'Manual steps and their controls',
      columns: columnsOf({ Ref: 5, Step: 20, Control: 30, Performer: 14, Evidence: 17, Recorded: 14 }),
      citesCommits: true,
      rows: ordered
        .filter(({ manual }) => manual)
        .flatMap(({ id, name, type, controls }): Row[] => {
          const step = [strong(words.ref(id)), [strong(name), faint(type)]];
          if (controls.length === 0) return [[...step, strong('No control is recorded')]];
          return controls.map(({ description, performer, frequency, evidence, commit }) => [
            ...step,
            description,
            [performer.name, faint(frequency)],
            evidence,
            recorded(commit),
          ]);
        }),
      empty: 'None is recorded upstream.',
    },
    {
      title: 'Report lines',
      columns: columnsOf({ Line: 20, Tracing: 14, Owners: 18, Definition: 28, Policies: 20 }),
      rows: lines.map((line) => [
        [strong(line.name), faint(line.type)],
        line.tracing === 'UNTRACED' || line.cannotTell ? strong(tracingText(line)) : tracingText(line),
        ...governance(line),
      ]),
      empty: 'No line of this report is recorded.',
    },
    {
      title: 'The trace of each line',
      lead: 'From the line back towards its origins. Where a step has no field detail, the trace goes on through the flows below.',
      columns: columnsOf({ Line: 13, Field: 21, 'Comes from': 21, Job: 16, Rule: 17, Notes: 12 }),
      rows: lines.flatMap(({ name, trace }): Row[] =>
        trace.length === 0
          ? [[strong(name), 'Nothing known feeds it.']]
          : trace
              .flatMap((index) => steps[index] ?? [])
              .map((step) => [
                strong(name),
                titleOf(step.to),
                titleOf(step.from),
                step.via?.name ?? null,
                step.rules,
                stepNotes(step),
              ]),
      ),
      empty: 'There is no line to trace.',
    },
    {
      title: 'Calculations',
      lead: "How each field on a line's trace was computed. An entry with no line lies behind a step with no field detail.",
      columns: columnsOf({ Line: 13, Of: 21, Job: 16, Calculation: 50 }),
      rows: calculationsByLine(account).map(({ line, title, job, expression, changedAt, previous }) => [
        line && strong(line),
        title,
        job.name,
        [
          expression,
          faint(
            changedAt &&
              `Since ${words.day(changedAt)}${previous === null ? '' : `. Before that: ${previous}`}`,
          ),
        ],
      ]),
      empty: 'None is recorded.',
    },
    {
      title: 'Flows',
      columns: [
        ...['To', 'From', 'Job'].flatMap((heading): Columns => [
          [heading, 5],
          ['', 15],
        ]),
        ...columnsOf({ 'Known by': 19, 'In force': 14, Commits: 7 }),
      ],
      citesCommits: true,
      rows: edges.map((edge) => [
        ...[edge.to, edge.from, edge.via].flatMap(end),
        [originsText(edge), ...marksOf(edge).map(strong), ...citationTexts(edge).map(faint)],
        words.period(edge),
        edge.commits.join(', '),
      ]),
      empty: 'Nothing known feeds this report.',
    },
    {
      title: 'Policies',
      columns: columnsOf({ Policy: 22, Description: 32, Retention: 14, Reference: 18, Recorded: 14 }),
      citesCommits: true,
      rows: policies.map(({ name, kind, description, retention, reference, commit }) => [
        [strong(name), faint(kind)],
        description,
        retention,
        reference,
        recorded(commit),
      ]),
      empty: 'None applies.',
    },
  ];
}
