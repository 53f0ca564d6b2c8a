import { closest, count, fold, type Name } from '#model';

/** What is compared of a dataset. */
export interface Profile extends Name {
  readonly fields: readonly string[];
}

export interface Likeness {
  /** From 0 to 1. */
  readonly score: number;
  readonly reasons: readonly string[];
}

/** Words that tell where a copy lies or what form it has, and not what it holds. */
const NOISE = new Set(
  'prod production raw landing staging stg tmp data public dbo csv txt dat json parquet avro gz'.split(' '),
);

const TEST_WORD =
  /^(?:test|testing|tst|dev|development|qa|uat|sit|stage|staging|stg|sandbox|sbx|preprod|nonprod)\d*$/;

const isTest = ({ namespace }: Name): boolean =>
  fold(namespace)
    .replace(/^\w+:\/\//, '')
    .split(/[^\p{L}\p{N}]+/u)
    .some((word) => TEST_WORD.test(word));

/** A test system holds twins of production's names. So it ranks lower, and lowest where it would be joined to production. */
export function inEnvironments({ score, reasons }: Likeness, a: Name, b: Name): Likeness {
  const [test, another] = [a, b].filter(isTest);
  if (!test) return { score, reasons };
  if (another) return { score: score * 0.95, reasons };
  return { score: score * 0.6, reasons: [...reasons, `but ${test.namespace} looks like a test system`] };
}

export function wordsOf(name: string): string[] {
  const words = fold(name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')).split(/[^\p{L}\p{N}]+/u);
  return [...new Set(words.filter((word) => word !== '' && !NOISE.has(word)))];
}

/** `BAL-AMT`, `bal_amt` and `balAmt` are one name. */
export const fieldKey = (field: string): string => fold(field).replace(/[^\p{L}\p{N}]/gu, '');

function overlap(a: readonly string[], b: readonly string[]): { shared: string[]; share: number } {
  const others = new Set(b);
  const shared = [...new Set(a)].filter((item) => others.has(item));
  return { shared, share: shared.length / (new Set([...a, ...b]).size || 1) };
}

function likenessOfNames(a: Name, b: Name): Likeness {
  if (a.name === b.name) return { score: 0.9, reasons: ['the same name in another namespace'] };
  if (fold(a.name) === fold(b.name)) {
    return {
      score: fold(a.namespace) === fold(b.namespace) ? 1 : 0.9,
      reasons: ['the names differ in letter case only'],
    };
  }
  const { shared, share } = overlap(wordsOf(a.name), wordsOf(b.name));
  if (share < 1 && closest(a.name, [b.name]).length > 0)
    return { score: 0.7, reasons: ['the names differ by a few letters'] };
  return { score: 0.85 * share, reasons: shared.length > 0 ? [`both names hold ${shared.join(', ')}`] : [] };
}

/** Names and fields each count as evidence by themselves. Fields that are known and differ count against. */
export function likenessOf(a: Profile, b: Profile): Likeness {
  const names = likenessOfNames(a, b);
  if (a.fields.length === 0 || b.fields.length === 0) return names;
  const { shared, share } = overlap(a.fields.map(fieldKey), b.fields.map(fieldKey));
  if (shared.length === 0)
    return { score: names.score * 0.6, reasons: [...names.reasons, 'but they have no field in common'] };
  // One or two fields in common, such as an id and a date, prove little.
  const fields = 0.9 * share * Math.min(1, shared.length / 3);
  const reason = `${count(shared.length, 'field')} in common, of ${a.fields.length} and ${b.fields.length}`;
  return { score: 1 - (1 - names.score) * (1 - fields), reasons: [...names.reasons, reason] };
}
