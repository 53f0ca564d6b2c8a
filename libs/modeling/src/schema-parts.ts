import { z } from 'zod';
import { MAX_NAME_LENGTH } from '#model';

export const text = z.string().min(1);
export const name = text.max(MAX_NAME_LENGTH);

/** An empty value or list item, as people leave them in YAML, says nothing. */
export const list = <T extends z.ZodType>(
  item: T,
): z.ZodOptional<z.ZodNullable<z.ZodArray<z.ZodNullable<T>>>> => z.array(item.nullable()).nullish();

export const id = text.max(200).regex(/^[\p{L}\p{N}][\p{L}\p{N}\p{M}_.@/:+-]*$/u, {
  error: 'may hold letters, digits and _ . @ / : + - only, and starts with a letter or digit',
});

export const date = text.describe('A date such as 2026-03-31, or an RFC 3339 time.');
export const dated = {
  validFrom: date.nullish().describe('The first day that this holds.'),
  validTo: date.nullish().describe('The last day that this holds.'),
};
