import {
  type Aspect,
  byText,
  type Claim,
  getOrCreate,
  groupBy,
  isDataset,
  isJob,
  type NamedNode,
  type NodeId,
  OWNER,
  withAspect,
} from '#model';
import { type Calendar, covers, FOREVER, type Instant, type Period } from '#time';
import type { Role, RowKind, Side } from '../layout/roles.js';
import { stretchesOf } from '../model/facts.js';
import { roleIn } from '../rows/governance.js';
import { jobCell, listCell, nameCell, namespaceCell, textCell } from './plain.js';

export type SheetRow = Partial<Record<Role, string>>;
export type SheetRows = Record<RowKind, SheetRow[]>;

/** With null for a value that no cell gives back exactly. */
type Attempt = Partial<Record<Role, string | null>>;

const GOVERNANCE: readonly Aspect[] = ['owner', 'termLink', 'policyLink', 'critical'];
const OF_NODE: readonly Aspect[] = [...GOVERNANCE, 'type', 'system', 'description', 'origin'];
/** A link from each of 200 inputs to each of 200 outputs is better read as one entry than as rows. */
const MAX_PAIRS = 10_000;

const yes = (is: unknown): string => (is ? 'yes' : '');

/** Writes claims as the rows that import back to them. `rest` are those that no columns can say. */
export function rowsOfClaims(
  claims: readonly Claim[],
  nodes: readonly NamedNode[],
  parties: ReadonlyMap<string, string>,
  calendar: Calendar,
): { rows: SheetRows; rest: Claim[] } {
  const writer = new RowWriter(new Map(nodes.map((node) => [node.id, node])), parties, calendar);
  const rows: SheetRows = { mappings: [], ownership: [], glossary: [], parties: [], other: [] };
  const written = new Set<Claim>();
  const keep = (kind: RowKind, family: readonly Claim[], attempts: readonly Attempt[] | null): void => {
    if (!attempts?.every((attempt): attempt is SheetRow => !Object.values(attempt).includes(null))) return;
    for (const row of attempts) rows[kind].push(row);
    for (const claim of family) written.add(claim);
  };
  const about = groupBy(claims, ({ subject }) => subject);
  const isGovernance = ({ aspect }: Claim): boolean => GOVERNANCE.includes(aspect);

  for (const node of nodes.toSorted((a, b) => byText(a.name, b.name) || byText(a.namespace, b.namespace))) {
    const own = about.get(node.id) ?? [];
    for (const flow of withAspect(own, 'flow')) keep('mappings', [flow], writer.ofFlow(flow));
    const facts = own.filter(({ aspect }) => OF_NODE.includes(aspect));
    keep('ownership', facts, writer.ofNode(node, facts));
    for (const [id, versions] of groupBy(withAspect(own, 'field'), ({ key }) => key)) {
      const links = about.get(id) ?? [];
      const family = [...versions, ...links];
      if (links.every(isGovernance)) keep('ownership', family, writer.ofNode(node, family));
    }
  }
  for (const family of about.values()) {
    if (withAspect(family, 'term').length > 0) keep('glossary', family, writer.ofTerm(family));
    for (const party of withAspect(family, 'party')) keep('parties', [party], [writer.ofParty(party)]);
  }
  return { rows, rest: claims.filter((claim) => !written.has(claim)) };
}

class RowWriter {
  private readonly days = { start: new Map<Instant, string>(), end: new Map<Instant, string>() };

  constructor(
    private readonly nodes: ReadonlyMap<NodeId, NamedNode>,
    private readonly parties: ReadonlyMap<string, string>,
    private readonly calendar: Calendar,
  ) {}

  ofFlow(claim: Claim<'flow'>): Attempt[] | null {
    const { links, fields = [] } = claim.value;
    if (links.some(({ from, to }) => from.length * to.length > MAX_PAIRS)) return null;
    const job = this.nodes.get(claim.subject);
    const shared = { jobNamespace: textCell(job?.namespace), job: jobCell(job?.name), ...this.dates(claim) };
    const ends = (from: NodeId, to: NodeId): Attempt => ({
      ...this.side('source', from),
      ...this.side('target', to),
      ...shared,
    });
    const detailed = new Set(fields.map(({ from, to }) => from + to));
    const ofTables = links.flatMap((link) =>
      link.to.flatMap((to) =>
        link.from.filter((from) => !detailed.has(from + to)).map((from) => ends(from, to)),
      ),
    );
    const ofFields = fields.flatMap((link) => {
      const tables = ends(link.from, link.to);
      return link.mappings.flatMap(({ from, to, how }) =>
        how.map(({ direct, masking, description }) => ({
          ...tables,
          sourceField: nameCell(from, 'field'),
          targetField: to === null ? null : nameCell(to, 'field'),
          rule: textCell(description),
          direct: direct ? '' : 'no',
          masking: yes(masking),
        })),
      );
    });
    const order = (row: Attempt): string =>
      `${row.targetTable ?? ''}\n${row.targetField ?? ''}\n${row.sourceTable ?? ''}`;
    return [...ofTables, ...ofFields].sort((a, b) => byText(order(a), order(b)));
  }

  /** Of a node, or of one of its fields. */
  ofNode({ id, namespace, name }: NamedNode, family: readonly Claim[]): Attempt[] {
    const node = {
      namespace: namespaceCell(namespace),
      ...(isJob(id) ? { job: jobCell(name) } : { table: nameCell(name, 'table') }),
    };
    return this.byStretch(family, (live) => {
      const field = withAspect(live, 'field')[0]?.value;
      return {
        ...node,
        field: field ? nameCell(field.name, 'field') : '',
        type: textCell(field?.type ?? withAspect(live, 'type')[0]?.value.type),
        system: textCell(withAspect(live, 'system')[0]?.value.system),
        description: textCell(field?.description ?? withAspect(live, 'description')[0]?.value.description),
        origin: yes(withAspect(live, 'origin')[0]),
        critical: yes(withAspect(live, 'critical')[0]),
        terms: listCell(withAspect(live, 'termLink').map(({ value }) => value.term)),
      };
    });
  }

  ofTerm(family: readonly Claim[]): Attempt[] {
    return this.byStretch(family, (live) => {
      const term = withAspect(live, 'term')[0]?.value;
      if (!term) return { term: null };
      return {
        ...{ termId: textCell(term.id), term: textCell(term.name), definition: textCell(term.definition) },
        ...{ synonyms: listCell(term.synonyms), parent: textCell(term.parent), status: term.status ?? '' },
        critical: yes(term.critical),
      };
    });
  }

  ofParty({ value: { handle, kind, fullName, email, knownAs }, ...period }: Claim<'party'>): Attempt {
    return {
      ...{ partyId: textCell(handle), party: textCell(fullName), partyKind: kind, email: textCell(email) },
      knownAs: listCell(knownAs?.map((one) => one.handle)),
      ...this.dates(period),
    };
  }

  /** A row for each stretch in which nothing changes, and one more for each further role that has no column. */
  private byStretch(family: readonly Claim[], cellsOf: (live: readonly Claim[]) => Attempt): Attempt[] {
    return stretchesOf(family).flatMap((period) => {
      const live = family.filter((claim) => covers(claim, period.from));
      if (live.length === 0) return [];
      const owners = groupBy(withAspect(live, 'owner'), ({ value }) => value.role);
      const holders = (role: string): string | null =>
        listCell(owners.get(role)?.map(({ value }) => this.parties.get(value.party) ?? value.party));
      const row = { ...cellsOf(live), ...this.dates(period) };
      const policies = listCell(withAspect(live, 'policyLink').map(({ value }) => value.policy));
      const others = [...owners.keys()].filter((role) => ![OWNER, 'steward', 'custodian'].includes(role));
      return [
        {
          ...row,
          owner: holders(OWNER),
          steward: holders('steward'),
          custodian: holders('custodian'),
          policies,
        },
        ...others.map((role) => ({
          ...row,
          owner: holders(role),
          role: roleIn(role) === role ? textCell(role) : null,
        })),
      ];
    });
  }

  private side(side: Side, id: NodeId): Attempt {
    const node = isDataset(id) ? this.nodes.get(id) : undefined;
    return node
      ? {
          [`${side}Namespace`]: namespaceCell(node.namespace),
          [`${side}Table`]: nameCell(node.name, 'table'),
        }
      : {};
  }

  private dates({ from, to }: Period): Attempt {
    const { days, calendar } = this;
    return {
      validFrom: getOrCreate(days.start, from, () => calendar.writeStart(from)),
      validTo: to === FOREVER ? '' : getOrCreate(days.end, to, () => calendar.writeEnd(to)),
    };
  }
}
