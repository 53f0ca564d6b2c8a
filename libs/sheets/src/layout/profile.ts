import { Document, isMap, isScalar, isSeq, parse, visit } from 'yaml';
import { z } from 'zod';
import { didYouMean, fold, matchesPattern, messageOf, VarveError } from '#model';
import { dataOf, readYaml } from '#yaml';
import { DATE_ORDERS } from '../dates.js';
import { LIMITS } from '../limits.js';
import { KINDS, ROLES, STAGE_PARTS } from './roles.js';

const text = z.string().min(1);
const oneOrMore = <T extends z.ZodType>(item: T): z.ZodUnion<[T, z.ZodArray<T>]> =>
  z.union([item, z.array(item).max(LIMITS.tabs)]);

const place = z.union([
  text,
  z.strictObject({ column: z.string().regex(/^[A-Za-z]{1,3}$/, 'must be a letter such as C') }),
  z.strictObject({ cell: z.string().regex(/^[A-Za-z]{1,3}[1-9]\d{0,6}$/, 'must be a cell such as B1') }),
  z.strictObject({ label: text }),
  z.strictObject({ value: text }),
  z.strictObject({ from: z.enum(['tab', 'file']) }),
]);

const settings = {
  kind: z.enum(KINDS).optional(),
  skip: z.boolean().optional(),
  encoding: text.optional(),
  headerRow: z.coerce.number().int().min(1).optional(),
  columns: z.partialRecord(z.enum(ROLES), oneOrMore(place).nullable()).optional(),
  stages: z
    .array(z.partialRecord(z.enum(STAGE_PARTS), oneOrMore(place)))
    .min(2)
    .max(20)
    .optional(),
  fillDown: z.array(z.enum([...ROLES])).optional(),
  namespaces: z.record(text, text).optional(),
  separators: z.array(text).max(20).optional(),
  qualifiedFields: z.boolean().optional(),
  none: z.array(text).optional(),
  skipWhen: z.record(text, oneOrMore(text)).optional(),
  notes: z.enum(['drop', 'keep']).optional(),
  nameCase: z.enum(['lower', 'upper']).optional(),
  dateOrder: z.enum(DATE_ORDERS).optional(),
  hiddenRows: z.enum(['take', 'skip']).optional(),
  struckRows: z.enum(['take', 'skip']).optional(),
};

const tab = z.strictObject({ name: oneOrMore(text).optional(), file: text.optional(), ...settings });
const profile = z.strictObject({ ...settings, tabs: z.array(tab).max(LIMITS.tabs).optional() });

/** Where a value stands: under a heading, in a lettered column, in one cell, beside a label, or in none. */
export type Place = z.infer<typeof place>;
export type Profile = z.infer<typeof profile>;
export type TabProfile = z.infer<typeof tab>;

const KEYS = [...Object.keys(tab.shape), 'tabs', ...ROLES];

export function parseProfile(source: string): Profile {
  const refuse = (lines: readonly string[]): VarveError =>
    new VarveError('BAD_USER_INPUT', lines.map((line) => `The profile: ${line}`).join('\n'));
  if (source.length > LIMITS.profileCharacters)
    throw new VarveError(
      'TOO_LARGE',
      `The profile is past the limit of ${LIMITS.profileCharacters} characters.`,
    );
  let data: unknown;
  try {
    // For its limits alone: `parse` words the errors.
    readYaml(source, { schema: 'failsafe', logLevel: 'error' }).forEach(dataOf);
    // The failsafe schema leaves a heading such as 2026 or "no" the text that it is.
    data = parse(source, { schema: 'failsafe', customTags: ['null', 'bool'], logLevel: 'error' });
  } catch (error) {
    throw refuse([messageOf(error).split(':\n')[0] ?? '']);
  }
  const result = profile.safeParse(data ?? {});
  if (result.success) return result.data;
  throw refuse(result.error.issues.slice(0, 20).flatMap(explain));
}

function explain(issue: z.core.$ZodIssue): string[] {
  const at = (...more: string[]): string => [...issue.path, ...more].map(String).join('.') || 'it';
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => `${at(key)} is not a known key.${didYouMean(key, KEYS)}`);
  if (issue.code === 'invalid_union' && issue.path.some((key) => key === 'columns' || key === 'stages'))
    return [
      `${at()} must be a heading, or one of { column: C }, { cell: B1 }, { label: TEXT }, { value: TEXT }, { from: tab }`,
    ];
  return [`${at()}: ${issue.message}`];
}

/** The first entry that fits the tab. */
export function entryFor({ tabs = [] }: Profile, file: string, name: string | null): TabProfile | undefined {
  const fits = (patterns: string | string[] | undefined, given: string | null): boolean =>
    patterns === undefined ||
    (given !== null && [patterns].flat().some((pattern) => matchesPattern(fold(pattern), fold(given))));
  return tabs.find((entry) => fits(entry.file, file) && fits(entry.name, name));
}

/** The settings for all tabs, under those of the tab's own entry. */
export function settingsFor(given: Profile, file: string, name: string | null): TabProfile {
  const [{ tabs, ...shared }, own] = [given, entryFor(given, file, name)];
  return { ...shared, ...own, columns: { ...shared.columns, ...own?.columns } };
}

export function writeProfile(data: Profile): string {
  const document = new Document(data, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_key, node) {
      if (isSeq(node) ? node.items.some(isScalar) : isMap(node) && place.safeParse(node.toJSON()).success)
        node.flow = true;
    },
  });
  return document.toString({ lineWidth: 0 });
}

/** Words a setting for a hint, so that following it changes no other tab or file. */
export type Scope = (setting: string) => string;

export function scopeOf(file: string | null, tab: string | null): Scope {
  const keys = Object.entries({ file, name: tab }).flatMap(([key, text]) =>
    text === null ? [] : `${key}: ${JSON.stringify(text)}`,
  );
  return (setting) => (keys.length === 0 ? setting : `tabs: [{ ${[...keys, setting].join(', ')} }]`);
}
