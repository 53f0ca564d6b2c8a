/** A LOAD with WHEN takes one kind of record from a dataset that may hold several, and names no field of it. */
import { endOf, type Field, isDirect, type Piece } from '../steps/effect.js';
import { boundsOf, type Reading } from './reading.js';
import type { Landing } from './variants.js';

/** The source's fields that lie in the record whose boundaries the positions follow. Undefined where no test picks records. */
export function pickedBy(pieces: readonly Piece[], readings: readonly Reading[]): Landing | undefined {
  const positional = pieces.filter(({ from }) => from.field === undefined);
  if (!positional.some(({ kind }) => kind === 'FILTER')) return undefined;
  const bounds = positional
    .filter(({ kind }) => isDirect(kind))
    // A single byte also stands for a field whose length is not known.
    .flatMap(({ from }) => (from.length > 1 ? [from.offset, endOf(from)] : [from.offset]));
  const fits = (record: readonly Field[]): boolean => bounds.every((bound) => boundsOf(record).has(bound));
  const sure = new Set<string>();
  const unsure = new Set<string>();
  for (const { records } of readings) {
    const fitting = records.some(fits) ? records.filter(fits) : records;
    const names = fitting.map((record) => new Set(record.map(({ name }) => name)));
    for (const { name } of fitting.flat()) (names.every((own) => own.has(name)) ? sure : unsure).add(name);
  }
  return { sure, unsure };
}
