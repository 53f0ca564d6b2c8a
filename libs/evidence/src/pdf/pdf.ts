import { count } from '#model';
import type { Account, Dossier } from '../dossier.js';
import { reviewText, sentence, Words } from '../render/words.js';
import { drawCover } from './cover.js';
import { Diagram } from './diagram.js';
import { datasetGraph, systemGraph } from './graphs.js';
import { Pages, SMALL } from './pages.js';
import { CHANGE_COLUMNS, changeRow, columnsOf, type Section, sectionsOf } from './sections.js';
import { drawTable, faint, type Row, strong } from './table.js';

const MAX_CORRECTIONS = 200;

export function pdfOf(dossier: Dossier): Promise<Buffer> {
  const { question, notices, filing, asKnownThen, asKnownNow } = dossier;
  const words = new Words(dossier);
  const pages = new Pages(`Evidence pack: ${question.report.name}`, new Date(asKnownNow.knownAt));
  if (filing || question.commit !== question.nowCommit) {
    drawCorrections(pages, words);
    drawSecondView(pages, words, drawFirstView(pages, words));
  } else drawFirstView(pages, words);
  drawCommits(pages, words);
  drawCover(pages, words);
  const foot = `${filing ? `Filing ${filing.id}. ` : ''}True as of ${words.minute(question.asOf)}. ${words.views[0][0]}: commit ${asKnownThen.commit}. As now known: commit ${asKnownNow.commit}.`;
  const warning =
    notices.length > 0 ? `See page 1: ${notices.map(({ kind }) => kind.replace('_', ' ')).join(', ')}` : '';
  return pages.finish(`Evidence pack: ${question.report.name}`, foot, warning);
}

function drawCorrections(pages: Pages, words: Words): void {
  const { corrections, filing } = words.dossier;
  // The first page already says that there is none.
  if (corrections.length === 0) return;
  pages.part(
    'Corrections since',
    'Each later commit that changed what the record says of that same moment, upstream of this report.',
  );
  for (const correction of corrections.slice(0, MAX_CORRECTIONS)) {
    const commit = words.commit(correction.commit);
    pages.heading(`Commit ${commit.number}, recorded ${words.minute(commit.at)}`);
    const row = [
      words.changedBy(correction),
      commit.review === 'APPROVED' ? reviewText(commit) : strong(reviewText(commit)),
      words.why(correction),
      words.resolution(correction),
    ];
    drawTable(
      pages,
      columnsOf({ 'Changed by': 18, Review: 18, Why: 32, ...(filing && { Resolution: 32 }) }),
      [row],
    );
    drawTable(pages, CHANGE_COLUMNS, correction.differences.map(changeRow));
  }
  if (corrections.length > MAX_CORRECTIONS)
    pages.paragraph(`The workbook has ${count(corrections.length - MAX_CORRECTIONS, 'more correction')}.`, {
      size: 9,
      bold: true,
    });
}

function leadOf(words: Words, { commit, knownAt }: Account): string {
  return `What was true on ${words.minute(words.dossier.question.asOf)}, as recorded by commit ${commit} of ${words.minute(knownAt)}.`;
}

function drawFirstView(pages: Pages, words: Words): Section[] {
  const [[title, account], [, other]] = words.views;
  const sections = sectionsOf(account, words);
  pages.part(title, leadOf(words, account));
  drawDiagrams(pages, words, account, other, 'REMOVED');
  for (const section of sections) drawSection(pages, section);
  return sections;
}

/** An examiner should not have to compare two long lists by eye, so this one has only the entries that differ. */
function drawSecondView(pages: Pages, words: Words, before: readonly Section[]): void {
  const [[first, other], [title, account]] = words.views;
  const compared = sectionsOf(account, words).map((section) => {
    const keyOf = (row: Row): string =>
      JSON.stringify(section.citesCommits ? row.slice(0, section.columns.length - 1) : row);
    const earlier = new Set(before.find((one) => one.title === section.title)?.rows.map(keyOf));
    const kept = new Set(section.rows.map(keyOf));
    return {
      section,
      rows: section.rows.filter((row) => !earlier.has(keyOf(row))),
      gone: [...earlier].filter((key) => !kept.has(key)).length,
    };
  });
  const differing = compared.filter(({ rows, gone }) => rows.length + gone > 0);
  const unchanged = compared
    .filter((one) => !differing.includes(one))
    .map(({ section }) => section.title.toLowerCase());
  pages.part(title, leadOf(words, account));
  if (differing.length === 0) {
    pages.paragraph(`Every table is the same ${first.toLowerCase()}. The workbook has both views in full.`);
    return;
  }
  pages.paragraph(
    `Only the rows that differ are listed; the workbook has them all.${unchanged.length > 0 ? ` The same in both views: ${unchanged.join('; ')}.` : ''}`,
  );
  drawDiagrams(pages, words, account, other, 'ADDED');
  for (const { section, rows, gone } of differing) {
    const same = section.rows.length - rows.length;
    const lead = `${count(rows.length, 'row')} new or changed and ${same} unchanged. Of the rows ${first.toLowerCase()}, ${gone} changed or gone.`;
    drawSection(pages, { ...section, lead, rows, empty: same === 0 ? section.empty : 'No row is new.' });
  }
}

function drawSection(pages: Pages, { title, lead, columns, rows, empty }: Section): void {
  pages.heading(title, lead);
  if (rows.length === 0) pages.paragraph(empty);
  else drawTable(pages, columns, rows);
}

function drawDiagrams(pages: Pages, words: Words, account: Account, other: Account, mark: string): void {
  const shared = new Set(other.nodes.map(({ id }) => id));
  const datasets = new Diagram(
    pages,
    datasetGraph(account, words, (id) => (shared.has(id) ? [] : [mark])),
  );
  const show = (diagram: Diagram, title: string, lead: string): void => {
    pages.heading(title, diagram.parts ? lead : undefined);
    if (diagram.parts) diagram.draw();
    else pages.paragraph('There are too many flows to draw. The table of flows lists them.');
  };
  const systems = systemGraph(account);
  if (systems.boxes.length > 1 && (datasets.parts?.length !== 1 || account.edges.length > 8))
    show(
      new Diagram(pages, systems),
      'The systems that feed the report',
      'Data flows from left to right. Flows within a system are left out.',
    );
  show(
    datasets,
    'The datasets that feed the report',
    'Data flows from left to right, and each box names the jobs that write it. The tables have every name in full, under its reference.',
  );
}

function drawCommits(pages: Pages, words: Words): void {
  pages.part(
    'Approvals and proof',
    'Who recorded what this pack rests on, who approved it, and how to check that nothing has been altered.',
  );
  pages.heading('Checking this pack');
  pages.paragraph(
    "The pack's manifest lists the SHA-256 digest of each file, a signed checkpoint of the ledger, and proof that each commit below is in that ledger. Get the ledger's public key from a source that you trust, not from the pack, and run:",
  );
  pages.paragraph('varve verify PACK.zip --key PUBLIC_KEY', { size: 9.5, bold: true });
  pages.paragraph(
    "That needs no server. It shows that the key's holder made this very pack. It does not show that what people and programs recorded was true. With --url it also shows that today's ledger extends the checkpoint, and still gives the same answer.",
  );
  const { commits } = words.dossier;
  const ofPeople = commits.filter(({ kind }) => kind !== 'INTAKE');
  const intake = commits.length - ofPeople.length;
  drawSection(pages, {
    title: 'Commits and their approvals',
    columns: columnsOf({ Commit: 7, Recorded: 15, What: 17, By: 15, Review: 15, Reason: 31 }),
    rows: ofPeople.map((commit) => [
      strong(String(commit.number)),
      words.minute(commit.at),
      [`${sentence(commit.kind)}${commit.correction ? ', a correction' : ''}`, faint(commit.model)],
      words.authorship(commit.number),
      [
        commit.review === 'UNREVIEWED' || commit.review === 'BYPASSED'
          ? strong(reviewText(commit))
          : reviewText(commit),
        faint(commit.proposal === null ? null : `Proposal ${commit.proposal}`),
      ],
      commit.reason,
    ]),
    empty: 'No commit was made by a person.',
  });
  if (intake > 0)
    pages.paragraph(`The workbook also lists ${count(intake, 'commit')} of events that jobs sent.`, SMALL);
}
