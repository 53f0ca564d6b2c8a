import { buffer } from 'node:stream/consumers';
import PDFDocument from 'pdfkit';
import { heightOf, INK, type Line, type Style, Typesetter } from './typesetter.js';

/** A4 on its side, in points. */
const [PAGE_WIDTH, PAGE_HEIGHT] = [841.89, 595.28];
export const [LEFT, TOP, BOTTOM] = [40, 54, PAGE_HEIGHT - 46];
export const WIDTH = PAGE_WIDTH - 2 * LEFT;

export const [MUTED, RULE, WASH, ACCENT] = ['#556070', '#C5CCD6', '#EEF1F5', '#1F4468'];
export const BODY: Style = { size: 9.5 };
export const SMALL: Style = { size: 7.5, colour: MUTED };

/** A document that fills from the top, with a running head and page numbers. */
export class Pages {
  readonly document: PDFKit.PDFDocument;
  readonly type: Typesetter;
  /** Each part's title and first page. */
  readonly parts: (readonly [string, number])[] = [];
  y = TOP;
  private readonly heads: string[] = [];
  private section = '';
  private outline: PDFKit.PDFOutline | null = null;
  /** Headings wait for what follows them, so that none is left at the foot of a page. */
  private waiting: { readonly title: string; readonly lines: readonly Line[] } | null = null;

  constructor(title: string, date: Date) {
    const info = { Title: title, Creator: 'Varve', CreationDate: date };
    this.document = new PDFDocument({
      size: [PAGE_WIDTH, PAGE_HEIGHT],
      margin: 0,
      bufferPages: true,
      autoFirstPage: false,
      lang: 'en',
      displayTitle: true,
      info,
    });
    this.type = new Typesetter(this.document);
    this.newPage();
  }

  newPage(): void {
    this.document.addPage();
    this.heads.push(
      [this.parts.at(-1)?.[0] ?? '', (this.waiting?.title ?? this.section) || []].flat().join(': '),
    );
    this.y = TOP;
  }

  /** Makes room for a block, on a new page if need be, and tells whether it took one. */
  need(height: number): boolean {
    const { waiting } = this;
    const turns = this.y > TOP && this.y + height + (waiting ? heightOf(waiting.lines) + 18 : 0) > BOTTOM;
    if (turns) this.newPage();
    if (waiting) {
      this.waiting = null;
      this.section = waiting.title;
      this.outline?.addItem(waiting.title);
      this.y = this.type.draw(waiting.lines, LEFT, this.y + (this.y > TOP ? 12 : 0)) + 6;
    }
    return turns;
  }

  part(title: string, lead: string): void {
    this.parts.push([`${this.parts.length + 1}. ${title}`, this.heads.length + 1]);
    this.section = '';
    this.newPage();
    this.outline = this.document.outline.addItem(title);
    this.paragraph(`${this.parts.length}. ${title}`, { size: 17, bold: true, colour: ACCENT }, 2);
    this.paragraph(lead, { ...BODY, colour: MUTED });
  }

  heading(title: string, lead?: string): void {
    if (this.waiting) this.need(0);
    const lines = this.type.lines(title, { size: 12, bold: true, colour: ACCENT }, WIDTH);
    this.waiting = {
      title,
      lines: [...lines, ...(lead ? this.type.lines(lead, { size: 8.5, colour: MUTED }, WIDTH) : [])],
    };
  }

  paragraph(text: string, style = BODY, after = 6): void {
    for (const line of this.type.lines(text, style, WIDTH)) {
      this.need(line.height);
      this.y = this.type.draw([line], LEFT, this.y);
    }
    this.y += after;
  }

  rule(y: number, colour = RULE, left = LEFT, width = WIDTH): void {
    this.document
      .moveTo(left, y)
      .lineTo(left + width, y)
      .lineWidth(0.5)
      .stroke(colour);
  }

  /** `warning` stands at the foot of every page, since pages are copied one by one. */
  finish(subject: string, foot: string, warning: string): Promise<Buffer> {
    const { document, type, heads } = this;
    const flushRight = (lines: readonly Line[], y: number): number =>
      type.draw(lines, LEFT + WIDTH - (lines[0]?.width ?? 0), y);
    const subjectLines = type.abridged(subject, SMALL, WIDTH - 320, 1);
    for (const [index, head] of heads.entries()) {
      document.switchToPage(index);
      if (index > 0) {
        type.draw(subjectLines, LEFT, 26);
        flushRight(type.lines(head, SMALL, 300), 26);
        this.rule(39);
      }
      this.rule(BOTTOM + 10);
      const y = type.draw(type.lines(foot, SMALL, WIDTH - 80), LEFT, BOTTOM + 14);
      type.draw(type.lines(warning, { ...SMALL, bold: true, colour: INK }, WIDTH - 80), LEFT, y);
      flushRight(type.lines(`Page ${index + 1} of ${heads.length}`, SMALL, 80), BOTTOM + 14);
    }
    document.end();
    return buffer(document);
  }
}
