import { type Grid, letterOf, quoted } from '../grid.js';
import { type Header, isHeaded } from './header.js';
import type { Place } from './profile.js';
import { type Column, HEADINGS, type Role } from './roles.js';

/** A column's index, or one text for all rows. Of several, the first that is not blank counts. */
export type Binding = readonly (number | string)[];

export const nameOf = (role: Role): string => HEADINGS[role].toLowerCase();

export function listed(columns: readonly Column[]): string {
  const names = columns.slice(0, 8).map(({ index, heading }) => `${letterOf(index)} (${quoted(heading)})`);
  return `${columns.length === 1 ? 'column' : 'columns'} ${names.join(', ')}`;
}

/** A heading still finds its column in next month's file, where a letter may not. */
export function placeOf({ columns }: Header, { index, heading, band }: Column): Place {
  const isUnique = (text: string): boolean => columns.filter((one) => isHeaded(one, text)).length === 1;
  return [heading, `${band} ${heading}`].find(isUnique) ?? { column: letterOf(index) };
}

export function holdsAnything({ rows }: Grid, header: Header, { index }: Column): boolean {
  return rows.some(
    ({ number, cells, uncomputed }) =>
      number > header.row && (Boolean(cells[index]) || uncomputed?.has(index)),
  );
}
