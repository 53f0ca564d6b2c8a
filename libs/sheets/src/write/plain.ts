import { tidy } from '../grid.js';
import {
  isError,
  isUnsettled,
  LIST_SEPARATORS,
  literalIn,
  markOfSeveral,
  meansDitto,
  meansNone,
  meansNoSource,
} from '../rows/conventions.js';
import { hasQuotedParts } from '../rows/identifiers.js';
import { isDoubtful, looksLikeRemark, meansNoneWithNote } from '../rows/placeholders.js';
import { isFooter, isProse } from '../rows/prose.js';

// Each gives the cell that reads back as exactly this, or null where there is none.

/** Under Excel's 32,767, with room for marks. */
export const CELL_CHARACTERS = 30_000;

/** What XML cannot hold, or a reader would not give back. */
export const UNWRITABLE = /(?![\t\n])[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\uFFFD\u00A0\u200B\uFEFF]/u;

export function textCell(text: string | undefined): string | null {
  if (text === undefined) return '';
  const isExact = text === tidy(text) && text.length <= CELL_CHARACTERS && !UNWRITABLE.test(text);
  return isExact && !meansNone(text) && !meansDitto(text) && !isError(text) ? text : null;
}

export function nameCell(name: string, of: 'table' | 'field'): string | null {
  if (name !== name.normalize()) return null;
  const isMistakable =
    markOfSeveral(name, of) ??
    literalIn(name) ??
    (meansNoSource(name) ||
      isUnsettled(name) ||
      looksLikeRemark(name, of) ||
      // What is in quotes is read apart from the rest, so any such mark may change the reading.
      /[["`]/.test(name) ||
      isProse(name) ||
      (of === 'table' && isFooter(name)));
  return (isMistakable ? null : textCell(name)) ?? (name.includes('"') ? null : textCell(`"${name}"`));
}

export const jobCell = (name = ''): string | null =>
  hasQuotedParts(name) || isDoubtful(name) || isUnsettled(name) || meansNoneWithNote(name)
    ? null
    : textCell(name || undefined);

export function listCell(items: readonly string[] = []): string | null {
  const isPlain = (item: string): boolean =>
    textCell(item) !== null &&
    !isUnsettled(item) &&
    !meansNoneWithNote(item) &&
    ![...LIST_SEPARATORS, '['].some((mark) => item.includes(mark));
  return items.every(isPlain) ? textCell(items.join('; ') || undefined) : null;
}

export const namespaceCell = (namespace: string): string | null =>
  isUnsettled(namespace) || meansNoneWithNote(namespace) ? null : textCell(namespace);
