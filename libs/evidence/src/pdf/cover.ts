import type { Account } from '../dossier.js';
import { MEASURES, noticeText, sentence, shareText, titleOf, type Words } from '../render/words.js';
import { ACCENT, BOTTOM, LEFT, MUTED, type Pages, SMALL, WASH, WIDTH } from './pages.js';
import { heightOf, INK, type Style } from './typesetter.js';

const [MAIN, GUTTER] = [430, 28];
const [SIDE_LEFT, SIDE] = [LEFT + MAIN + GUTTER, WIDTH - MAIN - GUTTER];
const LABEL: Style = { size: 8.5, colour: MUTED };
const VALUE: Style = { size: 8.5 };

/** The first page. It is drawn last, when the pages of the parts are known. Long names are abridged here alone. */
export function drawCover(pages: Pages, words: Words): void {
  const { document, type } = pages;
  const { question, notices, filing } = words.dossier;
  document.switchToPage(0);
  document.rect(0, 0, WIDTH + 2 * LEFT, 8).fill(ACCENT);
  let y =
    type.draw(
      type.lines('DATA LINEAGE EVIDENCE PACK', { size: 9, bold: true, colour: ACCENT }, WIDTH),
      LEFT,
      32,
    ) + 2;
  const title = type.lines(question.report.name, { size: 22, bold: true }, WIDTH);
  y = type.draw(
    title.length === 1 ? title : type.abridged(question.report.name, { size: 13, bold: true }, WIDTH, 2),
    LEFT,
    y,
  );
  y = type.draw(type.abridged(question.report.namespace, { size: 10, colour: MUTED }, WIDTH, 1), LEFT, y) + 6;
  const purpose = `Where this report's data came from, who answered for it and under which policies: ${filing && !filing.reconstructed ? 'as known when it was filed' : 'as known at one commit'}, and as known now.`;
  y = type.draw(type.lines(purpose, { size: 10 }, WIDTH), LEFT, y) + 10;

  const verdict = type.lines(words.verdict(), { size: 12, bold: true }, WIDTH - 24);
  document.rect(LEFT, y, WIDTH, heightOf(verdict) + 16).fill(WASH);
  document.rect(LEFT, y, 3, heightOf(verdict) + 16).fill(ACCENT);
  y = type.draw(verdict, LEFT + 12, y + 8) + 22;
  drawContents(pages, drawFigures(pages, words, y) + 14);

  for (const [label, value] of words.facts()) {
    type.draw(type.lines(label, LABEL, 90), LEFT, y + 3);
    y = type.draw(type.abridged(value, VALUE, MAIN - 95, 2), LEFT + 95, y + 3) + 3;
    pages.rule(y, undefined, LEFT, MAIN);
  }
  y += 12;
  for (const notice of notices) {
    const lines = type.lines(noticeText(notice), { size: 8, bold: true }, MAIN - 16);
    document
      .rect(LEFT, y, MAIN, heightOf(lines) + 8)
      .lineWidth(1)
      .stroke(INK);
    y = type.draw(lines, LEFT + 8, y + 4) + 8;
  }
  drawHighlights(pages, words, y + 4);
}

/** As many of the corrections and findings as there is room for. */
function drawHighlights({ type }: Pages, words: Words, y: number): void {
  const { corrections, asKnownNow } = words.dossier;
  const entries = [
    ...corrections.map(
      (correction) =>
        [`Corrected ${words.day(words.commit(correction.commit).at)}`, words.why(correction)] as const,
    ),
    ...(asKnownNow.runs?.failures ?? []).map(
      ({ kind, node, message }) => [sentence(kind), `${titleOf(node)}\n${message}`] as const,
    ),
    ...asKnownNow.findings.map(
      ({ kind, node, message }) => [sentence(kind), `${titleOf(node)}\n${message}`] as const,
    ),
  ];
  for (const [index, [label, text]] of entries.entries()) {
    const heading =
      index === 0
        ? type.lines('For attention, as now known', { ...VALUE, bold: true, colour: ACCENT }, MAIN)
        : [];
    const lines = type.abridged(text, { size: 8 }, MAIN - 95, 3);
    if (y + heightOf([...heading, ...lines]) + 18 > BOTTOM) {
      if (index > 0)
        type.draw(
          type.lines(
            `And ${(entries.length - index).toLocaleString('en-US')} more, in the parts that follow.`,
            SMALL,
            MAIN,
          ),
          LEFT,
          y + 3,
        );
      return;
    }
    y = type.draw(heading, LEFT, y) + 3;
    type.draw(type.lines(label, { ...LABEL, size: 8 }, 95), LEFT, y);
    y = type.draw(lines, LEFT + 95, y);
  }
}

function drawFigures(pages: Pages, words: Words, y: number): number {
  const amount = (items: readonly unknown[]): string => items.length.toLocaleString('en-US');
  const figures: (readonly [string, (account: Account) => string])[] = [
    ['Datasets upstream', ({ nodes }) => amount(nodes.slice(1).filter(({ kind }) => kind === 'DATASET'))],
    ['Manual steps', ({ nodes }) => amount(nodes.filter(({ manual }) => manual))],
    [
      'Gaps',
      ({ findings }) => amount(findings.filter(({ kind }) => kind === 'GAP' || kind === 'BLIND_SPOT')),
    ],
    [
      'Other findings',
      ({ findings }) => amount(findings.filter(({ kind }) => kind !== 'GAP' && kind !== 'BLIND_SPOT')),
    ],
    ['Failed runs and checks', ({ runs }) => (runs ? amount(runs.failures) : 'not read')],
    ...MEASURES.map(([key, label]) => [label, ({ coverage }: Account) => shareText(coverage[key])] as const),
  ];
  const row = (label: string, values: readonly string[], style: Style): void => {
    pages.type.draw(pages.type.lines(label, LABEL, SIDE), SIDE_LEFT, y + 3);
    for (const [index, value] of values.entries()) {
      const lines = pages.type.lines(value, style, SIDE);
      pages.type.draw(lines, SIDE_LEFT + SIDE - (index === 0 ? 74 : 0) - (lines[0]?.width ?? 0), y + 3);
    }
    pages.rule((y += 17.2), undefined, SIDE_LEFT, SIDE);
  };
  row(
    '',
    words.views.map(([title]) => title),
    { ...VALUE, bold: true, colour: ACCENT },
  );
  for (const [label, valueOf] of figures) {
    const values = words.views.map(([, account]) => valueOf(account));
    row(label, values, { ...VALUE, bold: values[0] !== values[1] });
  }
  return y;
}

function drawContents({ type, parts }: Pages, y: number): void {
  for (const [title, page] of parts) {
    const number = type.lines(`page ${page}`, LABEL, SIDE);
    type.draw(type.lines(title, VALUE, SIDE), SIDE_LEFT, y);
    y = type.draw(number, SIDE_LEFT + SIDE - (number[0]?.width ?? 0), y) + 2;
  }
  const check = type.lines(
    'This file proves nothing by itself. The last part says how to check the pack that it came in.',
    SMALL,
    SIDE,
  );
  type.draw(check, SIDE_LEFT, BOTTOM - heightOf(check));
}
