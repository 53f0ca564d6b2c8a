import { type NamingRule, subjectOf } from '#model';
import { ALWAYS } from '#time';
import { type Compilation, each } from './compilation.js';
import type { ModelDocument } from './model-schema.js';

const ACTIONS = ['toNamespace', 'toName', 'strip', 'case', 'fieldCase'] as const;

export function compileNaming(c: Compilation, { naming }: ModelDocument): void {
  const rules: NamingRule[] = [];
  const stars = (text: string | null | undefined): number => (text ?? '').split('*').length - 1;
  each(naming, ['naming'], (entry, path) => {
    if (ACTIONS.every((action) => entry[action] == null))
      c.problems.error(path, `needs one of ${ACTIONS.join(', ')}`);
    for (const [pattern, template] of [
      ['namespace', 'toNamespace'],
      ['name', 'toName'],
    ] as const) {
      if (stars(entry[template]) > stars(entry[pattern] ?? '*')) {
        c.problems.error([...path, template], `has more * than ${pattern} has to fill them`);
      } else if (entry[template] != null && entry[pattern] == null && stars(entry[template]) === 0) {
        c.problems.error(
          [...path, template],
          `needs a ${pattern} to match, or it would merge every ${pattern} into one`,
        );
      }
    }
    const given = Object.entries({ ...entry, strip: entry.strip && [entry.strip].flat() }).filter(
      ([, value]) => value != null,
    );
    // The names that a pattern meets are in one Unicode form.
    const composed = given.map(([key, value]) => [
      key,
      typeof value === 'string' ? value.normalize('NFC') : value,
    ]);
    rules.push(Object.fromEntries(composed) as NamingRule);
  });
  const subject = subjectOf('model', c.model);
  c.speaksOf(subject, 'naming', naming);
  if (rules.length > 0)
    c.sayDuring({ subject, aspect: 'naming', key: '', value: { rules } }, ALWAYS, ['naming']);
}
