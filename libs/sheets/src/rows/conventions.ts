// What people mean by a cell, other than its text. The export keeps clear of all of it.

const NONE = new Set([
  'n/a',
  'n.a.',
  '-',
  '--',
  '---',
  '–',
  '—',
  '——',
  '−',
  'none',
  'null',
  '(none)',
  'not applicable',
]);
const DITTO = new Set(['"', '""', '〃', '”', 'ditto', 'same as above', 'as above', 'idem']);
const NO_SOURCE = /^(derived|calculated|computed|constant|hard[ -]?coded|(system[ -])?generated|default)$/i;
const UNSETTLED = /^(tbd|tbc|todo|\?+)$/i;
const ERROR = /^#(N\/A|REF!|VALUE!|NAME\?|DIV\/0!|NULL!|NUM!|SPILL!|CALC!|NV|BEZUG!|WERT!|#{2,})$/;

export const meansNone = (text: string): boolean => text.length < 15 && NONE.has(text.toLowerCase());
export const meansDitto = (text: string): boolean => text.length < 15 && DITTO.has(text.toLowerCase());
export const meansNoSource = (text: string): boolean => NO_SOURCE.test(text);
export const isUnsettled = (text: string): boolean => UNSETTLED.test(text);
export const isError = (text: string): boolean => ERROR.test(text);

const STATUS = /^((mapping|row|change)[ _])?(status|action|change|change[ _]type)$/i;
const IN_FORCE = /^(is[ _])?(active|in[ _]scope)([ _]flag)?\??$/i;
const WITHDRAWN =
  /^(deleted?|removed?|retired|deprecated|obsolete|inactive|dropped|rejected|cancell?ed|decommissioned|descoped|out of scope)$/i;
export const isStatusHeading = (heading: string): boolean => STATUS.test(heading) || IN_FORCE.test(heading);
export const meansWithdrawn = (heading: string, text: string): boolean =>
  WITHDRAWN.test(text) || (IN_FORCE.test(heading) && /^(n|no|false|0)$/i.test(text));

/** What separates owners, terms, policies and synonyms. Not a comma, which "Smith, Jo" holds. */
export const LIST_SEPARATORS = [';', '\n', '|'];

/** The mark by which a cell may hold several names, or a formula, and not one name. A slash is at home in a path. */
export function markOfSeveral(text: string, of: 'table' | 'field'): string | undefined {
  const marks = of === 'table' ? /[,;|\n\t]| [+/&] / : /[,;|\n\t+/]| [&*] |(?<=\w)\(/;
  return marks.exec(text)?.[0].replaceAll(' ', '');
}

/** In double quotes, a name stands for itself. */
export function literalIn(text: string): string | undefined {
  return /^"[^"]+"$/.test(text) ? text.slice(1, -1) : undefined;
}

/** A CSV export puts an apostrophe before what a spreadsheet would run, and before what looks guarded already. */
export const guarded = (text: string): string => (/^'*[=+\-@]/.test(text) ? `'${text}` : text);
export const unguarded = (text: string): string => (/^'+[=+\-@]/.test(text) ? text.slice(1) : text);

/** Ends each piece of an entry that is too long for one cell, and starts the next. */
export const GOES_ON = '…';
