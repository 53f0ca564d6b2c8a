// What a modeler would write to accept a suggestion.
import { stringify } from 'yaml';
import { type Name, type NamingRule, spell, STRIPS } from '#model';
import { folderOf, folderOfAnyFile, liesIn, stripped, tidied } from './name-forms.js';

export interface Fix {
  readonly kind: 'NAMING_RULE' | 'ALIAS' | 'FLOW';
  /** Lines of a model file. */
  readonly yaml: string;
}

/** A name, and whether a model uses it. Naming rules change only the names in events. */
export interface Side extends Name {
  readonly isModeled: boolean;
}

const ON_ONE_LINE = {
  collectionStyle: 'flow',
  defaultKeyType: 'PLAIN',
  defaultStringType: 'QUOTE_DOUBLE',
  doubleQuotedAsJSON: true,
  lineWidth: 0,
} as const;

function fixOf(kind: Fix['kind'], section: string, entries: readonly object[]): Fix {
  return {
    kind,
    yaml: `${section}:\n${entries.map((entry) => `  - ${stringify(entry, ON_ONE_LINE)}`).join('')}`,
  };
}

const nameOf = ({ namespace, name }: Name): Name => ({ namespace, name });
const referenceTo = (name: Name): object => ({ dataset: nameOf(name) });
const areSame = (a: Name, b: Name): boolean => a.namespace === b.namespace && a.name === b.name;

export function aliasFix(written: Name, read: Name): Fix {
  return fixOf('ALIAS', 'datasets', [{ ...nameOf(read), sameAs: [referenceTo(written)] }]);
}

export function flowFix(job: Name, inputs: readonly Name[], outputs: readonly Name[]): Fix {
  return fixOf('FLOW', 'jobs', [
    { ...nameOf(job), inputs: inputs.map(referenceTo), outputs: outputs.map(referenceTo) },
  ]);
}

/** Naming rules where they are seen to join the two, since they also cover tomorrow's partition. Otherwise an alias. */
export function fixForNames(written: Side, read: Side): Fix {
  const rules = rulesToJoin(written, read);
  const spelled = (side: Side): Name => spell(rules, 'dataset', side);
  const isSound =
    areSame(spelled(written), spelled(read)) &&
    [written, read].every((side) => !side.isModeled || areSame(side, spelled(side)));
  return isSound ? fixOf('NAMING_RULE', 'naming', rules) : aliasFix(written, read);
}

function rulesToJoin(written: Side, read: Side): NamingRule[] {
  const rules: NamingRule[] = [];
  const spelled = (side: Side): Name => nameOf(spell(rules, 'dataset', side));
  const areAlike = (): boolean => tidied(spelled(written).name) === tidied(spelled(read).name);
  for (const ruleFor of [stripRule, folderRule]) {
    for (const side of [read, written]) {
      const rule = areAlike() ? null : ruleFor(spelled(side), spelled(side === read ? written : read));
      if (rule) rules.push({ kind: 'dataset', namespace: side.namespace, ...rule });
    }
  }
  // One name in two namespaces is two places that hold one dataset, which is what an alias says.
  if (areSame(spelled(written), spelled(read)) || written.name === read.name) return rules;
  const isReadKept =
    written.isModeled === read.isModeled
      ? spelled(read).name.length < spelled(written).name.length
      : read.isModeled;
  const kept = spelled(isReadKept ? read : written);
  const changed = spelled(isReadKept ? written : read);
  return [
    ...rules,
    {
      kind: 'dataset',
      ...changed,
      ...(kept.namespace !== changed.namespace && { toNamespace: kept.namespace }),
      ...(kept.name !== changed.name && { toName: kept.name }),
    },
  ];
}

/** The pattern keeps all that the name has before and after what is stripped, so it catches few other names. */
function stripRule({ name }: Name): NamingRule | null {
  // A date within a partition goes with it, so each kind counts only if those before it leave one.
  const strip = STRIPS.filter(
    (_, index) => stripped(name, STRIPS.slice(0, index + 1)) !== stripped(name, STRIPS.slice(0, index)),
  );
  if (strip.length === 0) return null;
  const stem = stripped(name, strip);
  let start = 0;
  while (start < stem.length && name[start] === stem[start]) start++;
  const rest = stem.slice(start);
  const separator = /^[-_/.= ]*/.exec(name.slice(start))?.[0] ?? '';
  return { name: `${name.slice(0, start)}${separator}*${name.endsWith(rest) ? rest : ''}`, strip };
}

function folderRule(own: Name, other: Name): NamingRule | null {
  const { name } = own;
  const folder = liesIn(own, other) ? folderOfAnyFile(name) : folderOf(name);
  if (folder === null) return null;
  const extension = /\.\w+$/.exec(name.slice(folder.length))?.[0] ?? '';
  return { name: `${folder}/*${extension}`, toName: folder };
}
