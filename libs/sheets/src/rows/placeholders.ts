// What people write in place of a name, or beside one. None of it may become a node unless the user says that it is one.
import { MAX_NAME_LENGTH } from '#model';
import { meansNone } from './conventions.js';
import { hasQuotedParts } from './identifiers.js';

type Named = 'table' | 'field';

const anyOf = (...patterns: string[]): RegExp => new RegExp(`^(?:${patterns.join('|')})$`, 'isu');

const STAND_IN = anyOf(
  String.raw`na|n\.a|n/?d|k\.a\.|n\.v\.t\.?|nil|unknown|same|unmapped|unused|dropped|ignored|omitted|entfällt|néant|tba`,
  String.raw`not (yet )?(\p{L}+ed|available|applicable|relevant|present|kept|in .*)|to be \p{L}+|left out|out of scope`,
  String.raw`no (direct )?(source|target|mapping|equivalent|match|aplica)|(n/a|none|tbd|tbc|todo)[\s:,].*|see .*`,
  String.raw`(hard[ -]?coded|constant|default|derived|calculated) (value|field|column)|(derived|calculated) from .*`,
  String.raw`(do not|don['’]?t|not (carried|taken|brought)) .*|(only )?used (only )?(in|for|as) .*|set by .*|nvt`,
  '(filter|join|lookup|audit|reference|info|information) only|excluded|discarded|removed|skip|ignore|drop|blank',
  // What the load makes up by itself has no source.
  '(etl|db|database)[ -]generated|auto[ -]?increment|(static|literal|fixed) value|manual (input|entry)',
  'new (field|column)|sysdate|systimestamp|current[ _]timestamp',
  // A constant, a remark in brackets, asterisks or dashes, and signs alone.
  String.raw`'.*'|\*\*.+\*\*|\([^()]*\)|<[^<>]*>|[-–—]+ .*|[-–—].*[-–—]|[^\p{L}\p{N}]+`,
);
const STAND_IN_FOR: Readonly<Record<Named, RegExp>> = {
  table: anyOf(
    'deleted|deprecated|obsolete|skipped|missing|empty|pending|keine?|0|phase \\d',
    'etl|system|sequence|surrogate key|literal|static|auto[ -]generated',
    '(not|no|nicht|tidak) .*|(various|multiple|several|all)( (source )?(sources|tables|files))?',
  ),
  field: anyOf(
    'derived|calculated|computed|hard[ -]?coded|(system|auto)[ -]generated|various|.* (fields|columns|attributes|tables)',
  ),
};

/** What may stand in for a name, and may be one. Square brackets may be SQL's quotes, or mark a remark. */
export function isDoubtful(text: string, of?: Named): boolean {
  const inner = /^\[([^\]]*)\]$/.exec(text)?.[1];
  if (inner !== undefined && (meansNone(inner) || (inner.includes(' ') && isDoubtful(inner, of))))
    return true;
  return (
    STAND_IN.test(/^not?_/i.test(text) ? text.replaceAll('_', ' ') : text) ||
    (of !== undefined && STAND_IN_FOR[of].test(text))
  );
}

/** A word for none with its reason, such as "— (left out)" or "n/a - derived". */
export function meansNoneWithNote(text: string): boolean {
  const head = /^(\S{1,6}?)(?: ?\(.*\)| [-–—] .*)$/s.exec(text)?.[1];
  return head !== undefined && meansNone(head);
}

/** In brackets after a name, as a footnote's or a key's mark, behind a comment's mark, or behind a dash or colon that follows a single word. */
const NOTE =
  /(?<=\S)(?: ?（[^（）]*）| ?[¹✓✔✗✘]| (?:PK|FK))$|(?<=\S)[ \n](?:\([^()]*\)|\[[^[\]]*\]|\{[^{}]*\}|<[^<>]*>|(?:--|\/\/|\/\*|#) .*)$|(?<=^\S{1,200})(?: [-–—]|:) .*$/s;
/** `PAY.GDG(+1)` and `LIB(MEMBER)` are names on a mainframe, and `*` is at home in a pattern of files. */
const NOTE_ON: Readonly<Record<Named, RegExp>> = {
  table: /(?<=\w)\([a-z][a-z ]*\)$|(?<=\S) ?[?†]$|(?<=\S) \*$/,
  field: /(?<=^\S{1,200}) ?[*†]{1,3}$|(?<=^[^\s\p{Lu}]{1,200}) ?\?$/u,
};

/** In "NEW: maker" the note comes first, so cutting at the colon would keep the wrong half. */
const LABEL_FIRST =
  /^(new|old|was|now|note|nb|added|changed|renamed|legacy|optional|fallback|pk|fk)( [-–—]|:) /i;
const UNITS = new Set(['%', ...Intl.supportedValuesOf('currency')]);

/** Without their units, "Amount (EUR)" and "Amount (USD)" would be one field. */
const endsInUnit = (text: string): boolean => UNITS.has(/ \((%|[A-Z]{3})\)$/.exec(text)?.[1] ?? '');

const hasUncuttableNote = (text: string): boolean => LABEL_FIRST.test(text) || endsInUnit(text);

/** Such as "orders o", "orders JOIN lines" or "maker if null". A report's line, which has such words too, starts with a capital. */
const CLAUSE = /^[a-z][\w.]* ([a-z]$|(as|if|when|unless|where|join|union) |\(.*\) )| (AS \S+$|JOIN |UNION )/;

/** The name without a note at its end. What is in SQL's quotes has none. */
export function withoutNote(text: string, of: Named): string {
  if (text.length > MAX_NAME_LENGTH || hasQuotedParts(text) || hasUncuttableNote(text)) return text;
  return text.replace(NOTE, '').replace(NOTE_ON[of], '').trim();
}

/** Words around an identifier, as in "maker_txt if null" or "(new) dim_item", have no one reading. */
export function hasWordsAround(text: string): boolean {
  if (!text.includes(' ') || hasQuotedParts(text)) return false;
  if (/^\(| (->|<-|=>|→|←|=) /.test(text) || hasUncuttableNote(text) || CLAUSE.test(text)) return true;
  const isFile = /[/\\]|\.[a-z]{2,7}$/i.test(text);
  return !isFile && /[\p{L}\d]_[\p{L}\d]|^[a-z]+ (and|or) [a-z]+$/u.test(text);
}

/** Whether a name would be taken for a placeholder, or for a name with a note, unless it is in double quotes. */
export function looksLikeRemark(text: string, of: Named): boolean {
  return (
    isDoubtful(text, of) || meansNoneWithNote(text) || withoutNote(text, of) !== text || hasWordsAround(text)
  );
}
