import fc from 'fast-check';
import PDFDocument from 'pdfkit';
import { Typesetter } from '../../libs/evidence/src/pdf/typesetter.js';

const type = new Typesetter(new PDFDocument());
const style = { size: 8 };
const piecesOf = (text: string, width = 500) =>
  type
    .lines(text, style, width)
    .map(({ pieces }) => pieces.map((piece) => piece.text).filter((piece) => piece !== ' '));

test.each([
  ['דוח נזילות', ['נזילות', 'דוח']],
  ['from דוח נזילות now', ['from', 'נזילות', 'דוח', 'now']],
  ['تقرير 2026 (نهائي) Q1', ['Q1', '(', 'نهائي', ')', '2026', 'تقرير']],
  ['رقم ١٢', ['١', '٢', 'رقم']],
])('%s is drawn in the order that it is read in', (text, fromTheLeft) => {
  expect(piecesOf(text)).toEqual([fromTheLeft]);
});

test('right-to-left text wraps with its first word on the first line', () => {
  expect(piecesOf('דוח נזילות', 25)).toEqual([['דוח'], ['נזילות']]);
});

test('what no font has, or would not be seen, is shown as its code point', () => {
  expect(piecesOf('𓀀\u200B\u202E\uE000\uD800').flat().join('')).toBe(
    '[U+13000][U+200B][U+202E][U+E000][U+D800]',
  );
});

test('any text keeps within its width, and left-to-right text keeps every character', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: 'binary', maxLength: 40 }),
      fc.string({ unit: fc.constantFrom(...'aW._/ 流고Ωд-'), size: 'large' }),
      (any, plain) => {
        for (const { width } of type.lines(any + plain, style, 60)) expect(width).toBeLessThanOrEqual(60.01);
        expect(piecesOf(plain, 60).flat().join('')).toBe(plain.replaceAll(' ', ''));
      },
    ),
    { seed: 5, numRuns: 150 },
  );
});
