import {
  describeName,
  fold,
  getOrCreate,
  groupBy,
  kindOf,
  type NamedNode,
  namedNode,
  type NodeId,
  uniqueBy,
} from '#model';
import { quoted } from '../grid.js';
import type { Side } from '../layout/roles.js';
import { type Ref, refuse } from '../rows/statements.js';

/** What the store knows of the names in a sheet. */
export interface KnownNodes {
  /** Those with one of the names, in any letter case. */
  readonly nodes: readonly NamedNode[];
  /** For each of those, one id for all the names of the same node. */
  readonly identities: ReadonlyMap<NodeId, string>;
  /** The nodes that the model names already. */
  readonly own: ReadonlySet<NodeId>;
}

const LISTED = 10;

/** Gives each name in a sheet its node. It never picks one of several on a guess. */
export class Names {
  readonly warnings = new Set<string>();
  private readonly known: Map<string, NamedNode[]>;
  private readonly resolved = new Map<Ref, NamedNode>();
  /** Of the sheet's names that are one but for letter case. */
  private readonly firsts = new Map<string, NamedNode>();
  private readonly byId = new Map<NodeId, NamedNode>();

  constructor(
    private readonly store: KnownNodes,
    /** All that the sheet names, since without `namespace` one row's namespace can settle another's bare name. */
    refs: readonly Ref[],
    private readonly namespace: string | null,
  ) {
    const placed = refs.flatMap(({ kind, name, namespace: own }) =>
      own === null || namespace !== null ? [] : namedNode(kind, { namespace: own, name }),
    );
    this.known = groupBy(
      uniqueBy([...store.nodes, ...placed], ({ id }) => id),
      ({ name }) => fold(name),
    );
  }

  /** A job that is new and has no namespace takes that of what it writes, `beside`. */
  resolve(ref: Ref, { side, beside }: { side?: Side; beside?: NamedNode } = {}): NamedNode {
    const found = this.resolved.get(ref);
    if (found) return found;
    const { kind, name, namespace } = ref;
    const alike = (this.known.get(fold(name)) ?? []).filter(({ id }) => kindOf(id) === kind);
    const chosen = namespace === null ? this.choose(ref, alike, side) : null;
    const home = chosen?.namespace ?? namespace ?? this.namespace ?? beside?.namespace;
    if (home === undefined)
      return refuse(
        `the ${kind.toLowerCase()} ${quoted(name)} is new, and has no namespace. Give --namespace, or add a column of namespaces`,
      );
    const node = this.named(kind, home, name);
    if (chosen && this.namespace !== null && home !== this.namespace)
      this.warnings.add(
        `${quoted(name)} stays the one in ${home} that this model names, and is no new one in ${this.namespace}`,
      );
    const first = getOrCreate(this.firsts, `${kind} ${fold(name)}`, () => node);
    const twin = [...alike, first].find((other) => other.name !== name);
    if (twin && !this.store.identities.has(node.id))
      this.warnings.add(
        `${describeName(node)} and ${describeName(twin)} differ in letter case only, and are two nodes`,
      );
    this.resolved.set(ref, node);
    return node;
  }

  /** A row that names no job belongs to one for its target, so that a change to one table leaves the others' flows alone. */
  jobWriting({ namespace, name }: NamedNode): NamedNode {
    return namedNode('JOB', { namespace, name: `load ${name}` });
  }

  private named(kind: Ref['kind'], namespace: string, name: string): NamedNode {
    const node = namedNode(kind, { namespace, name });
    return getOrCreate(this.byId, node.id, () => node);
  }

  private choose({ kind, name }: Ref, alike: readonly NamedNode[], side: Side | undefined): NamedNode | null {
    const all = alike.filter((node) => node.name === name);
    // What the model meant before comes first, so that a file means the same however the store has grown.
    const own = all.filter(({ id }) => this.store.own.has(id));
    const candidates = own.length > 0 ? own : all;
    const distinct = uniqueBy(candidates, ({ id }) => this.store.identities.get(id) ?? id);
    const asked = candidates.find(({ namespace }) => namespace === this.namespace);
    if (asked) return asked;
    // One that is on record elsewhere may be meant, or may be a namesake in a sandbox.
    const isElsewhere = this.namespace !== null && own.length === 0 && distinct.length > 0;
    if (distinct.length < 2 && !isElsewhere) return distinct[0] ?? null;
    const namespaces = candidates.map(({ namespace }) => namespace).sort();
    const rest = namespaces.length > LISTED ? `, and ${namespaces.length - LISTED} more` : '';
    const cause = `${quoted(name)} is ambiguous: it is in ${namespaces.slice(0, LISTED).join(', ')}${rest}`;
    if (this.namespace === null)
      return refuse(`${cause}. Give its namespace in a column, or with --namespace`);
    const recorded = namespaces[0] ?? '';
    const setting = (namespace: string): string =>
      `namespaces: { ${JSON.stringify(name)}: ${JSON.stringify(namespace)} }`;
    // An option moves every name of its side, so it is right only where they all belong together.
    const forAll =
      kind === 'DATASET' && side
        ? ` If all ${side}s are in one of them, give --${side}-namespace ${recorded} or --${side}-namespace ${this.namespace}.`
        : '';
    return refuse(
      `${cause}, and not in ${this.namespace}. For the one on record, set ${setting(recorded)} in a profile; for a new one, set ${setting(this.namespace)}.${forAll} A column of namespaces settles it row by row`,
    );
  }
}
