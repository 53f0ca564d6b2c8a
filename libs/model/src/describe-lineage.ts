import type { SchemaField } from './aspects.js';
import type { Calculation } from './calculation.js';
import type { Flow } from './flow.js';
import type { NamingRule } from './naming.js';
import { isJob } from './node.js';
import { count } from './text.js';

/** Gives the name to show for the id of a node, field or party. */
export type Labels = (id: string) => string;

const LISTED = 6;

export function describeNaming(rules: readonly NamingRule[]): string {
  return `naming rules: ${list(rules.map(describeRule), LISTED, '; ')}`;
}

const SHOWN_CHARACTERS = 200;

export function describeCalculation({ formulas }: Calculation, job: string | null): string {
  const texts = formulas.map(({ kind, field, position, expression }) => {
    const text = expression.replace(new RegExp(`^(.{${SHOWN_CHARACTERS}}).+`, 'su'), '$1…');
    return kind === 'FIELD' ? `${field ?? `field ${position ?? ''}`} = ${text}` : text;
  });
  return `calculation${job === null ? '' : ` by ${job}`}: ${list(texts, LISTED, '; ')}`;
}

export function describeSchema(fields: readonly SchemaField[]): string {
  const names = fields.map(({ name, type }) => (type ? `${name} ${type}` : name));
  return `schema: ${list(names, 2 * LISTED)}`;
}

function describeRule({ kind, namespace, name, ...actions }: NamingRule): string {
  const done = Object.entries(actions).map(([action, value]) => `${action} ${String(value)}`);
  return `${kind ?? 'any'} ${name ?? '*'} in ${namespace ?? '*'}: ${done.join(', ')}`;
}

export function describeField({ name, type, offset }: SchemaField): string {
  return ['field', name, type ?? [], offset === undefined ? [] : `at offset ${offset}`].flat().join(' ');
}

export function describeFlow(flow: Flow, label: Labels): string {
  const names = (ids: readonly string[]): string => list(ids.map(label).sort());
  const links = flow.links.map(({ from, to }) => {
    if (to.length === 1 && to.every(isJob) && !from.some(isJob)) return `reads ${names(from)}`;
    if (from.length === 1 && from.every(isJob) && !to.some(isJob)) return `writes ${names(to)}`;
    return `${names(from)} → ${names(to)}`;
  });
  const mappings = (flow.fields ?? []).reduce((sum, link) => sum + link.mappings.length, 0);
  const notes = [
    mappings > 0 ? count(mappings, 'field edge') : [],
    flow.provisional ? 'provisional' : flow.confirmed ? 'partly provisional' : [],
  ].flat();
  return list(links.sort(), LISTED, '; ') + (notes.length > 0 ? ` (${notes.join(', ')})` : '');
}

export function list(items: readonly string[], most = LISTED, separator = ', '): string {
  const shown = items.slice(0, most).join(separator) || 'none';
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
