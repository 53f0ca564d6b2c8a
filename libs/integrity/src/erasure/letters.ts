// Directories, logins and mainframes write a name without its accents, or with two letters for one.
import { groupBy } from '#model';

/** Letters that Unicode does not take apart into a plain letter and an accent. */
const STROKED: Readonly<Record<string, string>> = { ø: 'o', ł: 'l', đ: 'd', ð: 'd', ħ: 'h', ı: 'i' };
const PAIRS: Readonly<Record<string, string>> = {
  ä: 'ae',
  æ: 'ae',
  ö: 'oe',
  ø: 'oe',
  œ: 'oe',
  ü: 'ue',
  å: 'aa',
  ß: 'ss',
  þ: 'th',
};

export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

function withoutAccent(letter: string): string {
  const [plain = letter] = letter.toLowerCase().normalize('NFD');
  return /[a-z]/.test(plain) ? plain : (STROKED[plain] ?? letter);
}

const LATIN = Array.from({ length: 0x1f00 }, (_, code) => String.fromCharCode(code)).filter((char) =>
  /\p{Script=Latin}/u.test(char),
);
const ACCENTED = groupBy(LATIN, withoutAccent);

function withAnyAccent(letter: string): string {
  const letters = ACCENTED.get(withoutAccent(letter));
  return letters ? String.raw`[${letters.join('')}]\p{M}*` : literally(letter);
}

function patternOf(piece: string): string {
  if (/['’]/.test(piece)) return "(?:['’]{1,2}|\\\\')?";
  if (piece === '-') return String.raw`[\s._+\-‐–]?`;
  const lower = piece.toLowerCase();
  const others = Object.entries(PAIRS).flatMap(([letter, pair]) =>
    lower === letter ? [pair] : lower === pair ? [letter] : [],
  );
  return `(?:${[piece.replace(/./gu, withAnyAccent), ...others].join('|')})`;
}

/** A pattern for one word of a name, with any accents, hyphen or apostrophe. It needs the flags `i` and `u`. */
export const inAnyLetters = (word: string): string => word.replace(/ae|oe|ue|aa|ss|th|./giu, patternOf);
