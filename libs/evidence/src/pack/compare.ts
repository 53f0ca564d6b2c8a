import { isDeepStrictEqual } from 'node:util';

export interface Discrepancy {
  /** A path into the dossier. */
  readonly where: string;
  readonly inPack: string;
  readonly onServer: string;
  /** The server's text is the pack's with parts of it erased. */
  readonly erased: boolean;
}

/** What the ledger puts in the place of an erased name or text. */
const MARKER = /\(erased(?: [0-9a-f]{8}-\d+)?\)|erased-[0-9a-f]{8}-\d+/;
/** Of the entries of a list that have no equal, so many are tried against each other. */
const MAX_PAIRED = 200;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** Where two dossiers differ. */
export function discrepancies(kept: unknown, fresh: unknown, where = ''): Discrepancy[] {
  if (isDeepStrictEqual(kept, fresh)) return [];
  if (Array.isArray(kept) && Array.isArray(fresh)) return inLists(kept, fresh, where);
  if (isRecord(kept) && isRecord(fresh))
    return Object.keys({ ...kept, ...fresh }).flatMap((key) =>
      discrepancies(kept[key], fresh[key], where ? `${where}.${key}` : key),
    );
  const erased = typeof kept === 'string' && typeof fresh === 'string' && isErasureOf(kept, fresh);
  return [{ where, inPack: shown(kept), onServer: shown(fresh), erased }];
}

/** Entries are paired by content, since one that is missing shifts the rest and an erased name sorts elsewhere. */
function inLists(kept: readonly unknown[], fresh: readonly unknown[], where: string): Discrepancy[] {
  const without = (list: readonly unknown[], other: readonly unknown[]): unknown[] => {
    const shared = new Set(other.map((entry) => JSON.stringify(entry)));
    return list.filter((entry) => !shared.has(JSON.stringify(entry)));
  };
  const [gone, come] = [without(kept, fresh), without(fresh, kept)];
  if (gone.length + come.length === 0)
    return [{ where, inPack: 'a list', onServer: 'its entries in another order or number', erased: false }];
  const found = gone.flatMap((entry) => {
    const candidates = come.slice(0, MAX_PAIRED);
    const alike = candidates.findIndex(
      (other) =>
        (labelOf(other) === labelOf(entry) || MARKER.test(labelOf(other) ?? '')) &&
        discrepancies(entry, other).every(({ erased }) => erased),
    );
    const index = alike !== -1 ? alike : candidates.findIndex((other) => labelOf(other) === labelOf(entry));
    return discrepancies(
      entry,
      index === -1 ? undefined : come.splice(index, 1)[0],
      `${where}[${labelOf(entry) ?? kept.indexOf(entry)}]`,
    );
  });
  return [
    ...found,
    ...come.flatMap((entry) =>
      discrepancies(undefined, entry, `${where}[${labelOf(entry) ?? fresh.indexOf(entry)}]`),
    ),
  ];
}

/** What names an entry. An erasure seldom changes it. */
function labelOf(entry: unknown): string | undefined {
  if (!isRecord(entry)) return undefined;
  if (typeof entry.number === 'number') return `commit ${entry.number}`;
  return typeof entry.name === 'string' && 'owners' in entry ? JSON.stringify(entry.name) : undefined;
}

function isErasureOf(text: string, erased: string): boolean {
  const [first = '', ...rest] = erased.split(MARKER);
  const last = rest.pop();
  if (last === undefined || !text.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    at = text.indexOf(part, at);
    if (at === -1) return false;
    at += part.length;
  }
  return text.slice(at).endsWith(last);
}

function shown(value: unknown): string {
  const text = value === undefined ? 'nothing' : JSON.stringify(value);
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}
