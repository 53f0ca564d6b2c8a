/** The field specifications of Db2's LOAD: `(NAME POSITION(start:end) type NULLIF …, …)`. */
import type { Citation } from '../members/cards.js';
import { type Term, termNamed } from './commands.js';
import { columnNamed, endOf, type Field, type Piece, type Span, unfollowed } from './effect.js';

interface Specification {
  readonly name: string;
  /** Undefined where its place in the dataset's record is not known. */
  readonly offset: number | undefined;
  /** Undefined where it varies, or where only the table's definition tells it. */
  readonly length: number | undefined;
  readonly terms: readonly Term[];
}

/** What the rest of a LOAD statement says of one clause's positions. */
interface Setting {
  /** Where it does not, a first field without a position may follow the fields of the table before. */
  readonly startsRecord: boolean;
  /** CONTINUEIF's bytes are taken out of each record, so later positions are not those of the dataset. */
  readonly continuation: Term | undefined;
}

const FIXED_LENGTHS = new Map([
  ['SMALLINT', 2],
  ['INTEGER', 4],
  ['INT', 4],
  ['BIGINT', 8],
  ['REAL', 4],
  ['DOUBLE', 8],
]);
const EXTERNAL_LENGTHS = new Map([
  ['DATE', 10],
  ['TIME', 8],
  ['TIMESTAMP', 26],
]);
const VARYING = /^VAR(CHAR|GRAPHIC|BINARY)$/;
/** A varying field starts with its length. */
const LENGTH_BYTES = 2;

const numbersIn = (term: Term | undefined): number[] => (term?.list ?? []).map(({ word }) => Number(word));
const textIn = ({ list }: Term): string => list.map(({ word }) => word).join('');

/** What an INTO TABLE clause loads, and the fields that it gives its input where no program describes that. */
export function loadedBy(
  clause: readonly Term[],
  setting: Setting,
  at: Citation,
): { pieces: Piece[]; fields: Field[] } {
  const specifications = specificationsIn(clause, setting);
  const starts = specifications.flatMap(({ offset }) => offset ?? []);
  const fields = specifications.flatMap(({ name, offset, length }): Field[] => {
    if (offset === undefined) return [];
    const next = Math.min(...starts.filter((start) => start > offset));
    const room = Number.isFinite(next) ? next - offset : LENGTH_BYTES + 1;
    // A layout knows its fields apart by their citations.
    return [{ name, type: '', offset, length: length ?? room, at: { ...at } }];
  });
  const base = { aligned: false, rule: 'LOAD', at };
  const testedBy = (terms: readonly Term[], keyword: string): Span[] => {
    const index = terms.findIndex(({ word }) => word === keyword);
    const term = terms[index];
    if (!term) return [];
    const condition = term.list.length > 0 ? term.list : terms.slice(index + 1, index + 2);
    const name = /^"?([^"=<>^¬]*)/.exec(condition[0]?.word ?? '')?.[1];
    const range = rangeIn(condition[0]?.word === '' ? condition[0] : term);
    return range
      ? [{ offset: range.offset, length: range.length ?? 1 }]
      : fields.filter((field) => field.name === name);
  };
  const pieces = specifications.flatMap(({ name, offset, length, terms }): Piece[] => {
    const to = columnNamed(name);
    if (termNamed(terms, 'CONSTANT') || termNamed(terms, 'CONSTANTIF')) return [];
    if (offset === undefined) return [unfollowed(at, to)];
    // With no length, its first byte still tells which field it is.
    const skipped = length === undefined && terms.some(({ word }) => VARYING.test(word)) ? LENGTH_BYTES : 0;
    const tested = [...testedBy(terms, 'NULLIF'), ...testedBy(terms, 'DEFAULTIF')];
    return [
      { ...base, from: { offset: offset + skipped, length: length ?? 1 }, to, kind: 'IDENTITY' },
      ...tested.map((from): Piece => ({ ...base, from, to, kind: 'CONDITIONAL' })),
    ];
  });
  const filters = testedBy(clause, 'WHEN').map((from): Piece => ({
    ...base,
    from,
    to: null,
    kind: 'FILTER',
  }));
  return { pieces: pieces.length > 0 ? [...pieces, ...filters] : [], fields };
}

function specificationsIn(clause: readonly Term[], { startsRecord, continuation }: Setting): Specification[] {
  const isList = ({ word, list }: Term): boolean =>
    !['WHEN', 'INDDN', 'DISCARDDN', 'PART'].includes(word) &&
    /^"?[A-Z@#$]/.test(list[0]?.word ?? '') &&
    list.length > 1;
  const entries: Term[][] = [];
  for (const term of clause.findLast(isList)?.list ?? []) {
    if (term.afterComma || entries.length === 0) entries.push([]);
    entries.at(-1)?.push(term);
  }
  const continuedAt = (continuation && rangeIn(continuation)?.offset) ?? Infinity;
  let next: number | undefined = startsRecord ? 0 : undefined;
  return entries.map(([first, ...terms]) => {
    const position = termNamed(terms, 'POSITION');
    const range = position && rangeIn(position);
    const relative = /^\*(?:\+(\d+))?$/.exec(position ? textIn(position) : '*');
    const offset =
      range?.offset ?? (relative && next !== undefined ? next + Number(relative[1] ?? 0) : undefined);
    const length = range?.length ?? lengthOf(terms.filter((term) => term !== position));
    const isVarying = terms.some(({ word }) => VARYING.test(word));
    next = offset === undefined || length === undefined || isVarying ? undefined : endOf({ offset, length });
    const isInPlace = offset !== undefined && offset + (length ?? 1) <= continuedAt;
    const name = first?.word.replaceAll('"', '') ?? '';
    return { name, offset: isInPlace ? offset : undefined, length, terms };
  });
}

function rangeIn(term: Term): { offset: number; length: number | undefined } | undefined {
  const [, start, end] = /^(\d+)(?::(\d+))?$/.exec(textIn(term)) ?? [];
  const offset = Number(start) - 1;
  const length = end === undefined ? undefined : Number(end) - offset;
  return offset >= 0 && (length ?? 1) > 0 ? { offset, length } : undefined;
}

function lengthOf([type, form]: readonly Term[]): number | undefined {
  const word = type?.word ?? '';
  const [own = 0] = numbersIn(type);
  const [external = 0] = numbersIn(form);
  if (word.startsWith('GRAPHIC')) return 2 * own || undefined;
  if (form?.word === 'EXTERNAL') return external || EXTERNAL_LENGTHS.get(word);
  return /^(CHAR|CHARACTER|BINARY)$/.test(word) ? own || undefined : FIXED_LENGTHS.get(word);
}
