import type { ModelEdit } from '../generated/graphql.js';
import { nameOf, type Place } from './parts.js';

const LABELS = new Map([
  ['validFrom', 'effective date'],
  ['namespace', 'where it lives'],
  ['control.performer', 'who performs the control'],
  ['control.frequency', 'how often the control is performed'],
  ['control.description', 'what the control checks'],
  ['sameAs', 'other names'],
]);

/** A problem that the server found at a path such as `jobs[2].control`, in the page's words and with its node. */
export function explain(
  edit: ModelEdit,
  { path, message }: { readonly path: string; readonly message: string },
): { place: Place | null; text: string } {
  const [, section = '', index, rest = path] =
    /^(datasets|jobs|parties|terms)\[(\d+)]\.?(.*)/.exec(path) ?? [];
  const entry = section
    ? edit[section as 'datasets' | 'jobs' | 'parties' | 'terms']?.[Number(index)]
    : undefined;
  const [, position, inField = rest] = /^fields\[(\d+)]\.?(.*)/.exec(rest) ?? [];
  const field = entry && 'fields' in entry ? entry.fields?.[Number(position)] : undefined;
  const part = inField.replace(/\[\d+]/g, '');
  const where = [entry?.name, field?.name, LABELS.get(part) ?? part].filter(Boolean).join(' › ');
  return {
    place:
      entry && 'namespace' in entry
        ? { kind: section === 'jobs' ? 'JOB' : 'DATASET', ...nameOf(entry) }
        : null,
    text: where ? `${where}: ${message}` : message,
  };
}
