import { type CitedLine, getOrCreate, isJob, type NamedNode, unique } from '#model';
import type { Calendar, Instant, Period } from '#time';
import type { Reading, ReadTab } from '../read.js';
import { TIMELESS_SECTIONS } from '../rows/entries.js';
import {
  attempt,
  filled,
  followContinued,
  type Governance,
  type ReadRow,
  type Ref,
  refuse,
  type Statement,
} from '../rows/statements.js';
import { Draft, type Entry } from './draft.js';
import { Facts, type Said } from './facts.js';
import { Flows } from './flows.js';
import { type KnownNodes, Names } from './names.js';
import { type KnownWords, type PartyEntry, Vocabulary, type Word } from './vocabulary.js';

export interface Surroundings extends KnownNodes, KnownWords {
  readonly calendar: Calendar;
  /** From when the model is replaced. */
  readonly validFrom: Instant;
  /** For the names that are new. */
  readonly namespace: string | null;
}

export interface Assembled {
  /** The sections of a model document. */
  readonly sections: Record<string, unknown[]>;
  /** By path in the document: a tab's index, and a row. */
  readonly lines: Record<string, CitedLine[]>;
  readonly warnings: readonly string[];
}

const WORDS: Readonly<Record<string, Word>> = { parties: 'party', terms: 'term', policies: 'policy' };

export const isTaken = ({ outcome }: ReadRow): boolean => outcome === 'TAKEN';

/** The datasets and jobs that the rows name. */
export function refsIn(rows: readonly ReadRow[]): Ref[] {
  const refs = new Set<Ref | undefined>();
  for (const row of rows.filter(isTaken)) {
    for (const statement of row.statements) {
      if (statement.is === 'flow') refs.add(statement.job).add(statement.source).add(statement.target);
      else if (statement.is === 'node') refs.add(statement.node);
    }
  }
  return [...refs].filter((ref) => ref !== undefined);
}

/** Such as "row 7" or, seen from elsewhere, "map.xlsx, tab Orders, row 7". */
export function describeRow(
  tabs: readonly ReadTab[],
  { tab, row }: Pick<ReadRow, 'tab' | 'row'>,
  from?: ReadRow,
): string {
  const { file, name } = tabs[tab] ?? {};
  return from?.tab === tab ? `row ${row}` : `${file ?? ''}${name == null ? '' : `, tab ${name}`}, row ${row}`;
}

/** Makes a model of the rows that are taken. One that names what cannot be found, or contradicts another, is marked refused. */
export function assemble({ tabs, rows }: Reading, surroundings: Surroundings): Assembled {
  const assembler = new Assembler(tabs, refsIn(rows), surroundings);
  // Definitions first, so that a row can use one from further down.
  for (const row of rows.filter(isTaken))
    attempt(row, () => row.statements.forEach((one) => assembler.declare(one)));
  for (const row of rows.filter(isTaken)) attempt(row, () => assembler.take(row));
  rows.forEach(followContinued);
  return assembler.finish();
}

class Assembler {
  private readonly draft: Draft;
  private readonly names: Names;
  private readonly words: Vocabulary;
  private readonly facts: Facts;
  private readonly flows: Flows;
  private readonly loaders = new Map<NamedNode, NamedNode>();
  private readonly impliedParties = new Map<PartyEntry, ReadRow>();
  /** The tabs with more than two stages in a row. */
  private readonly layered: ReadonlySet<number>;
  private early = 0;

  constructor(
    tabs: readonly ReadTab[],
    refs: readonly Ref[],
    private readonly surroundings: Surroundings,
  ) {
    this.draft = new Draft(surroundings.calendar, surroundings.validFrom);
    this.names = new Names(surroundings, refs, surroundings.namespace);
    this.words = new Vocabulary(surroundings);
    this.facts = new Facts((row, from) => describeRow(tabs, row, from));
    this.flows = new Flows(this.draft);
    this.layered = new Set(tabs.flatMap(({ stageCount }, index) => (stageCount > 2 ? index : [])));
  }

  declare(statement: Statement): void {
    const { words } = this;
    if (statement.is === 'term' || statement.is === 'party') {
      const { is, id, name } = statement;
      const others = statement.is === 'party' ? [statement.email ?? name, ...(statement.knownAs ?? [])] : [];
      words.define(is, id ?? words.idFor(is, name), [name, ...others]);
    } else if (statement.is === 'entry' && isEntry(statement.entry)) {
      const [word, { id, name }] = [WORDS[statement.section], statement.entry];
      if (word && typeof id === 'string') words.define(word, id, typeof name === 'string' ? [name] : []);
    }
  }

  /** All of a row is resolved before any of it is added, so one that is refused leaves nothing behind. */
  take(row: ReadRow): void {
    const { period } = row;
    if (!period) return;
    const facts: Pending['facts'] = [];
    const parties: PartyEntry[] = [];
    const steps = row.statements.map((statement) => this.resolve(statement, { row, period, facts, parties }));
    for (const step of steps) step?.();
    for (const [node, said] of facts) this.facts.add(node, said);
    for (const party of parties) getOrCreate(this.impliedParties, party, () => row);
    if (period.from < this.surroundings.validFrom) this.early++;
  }

  finish(): Assembled {
    const { draft, early } = this;
    this.flows.checkSize();
    this.facts.write(draft, ({ id }) => (isJob(id) ? 'jobs' : 'datasets'));
    for (const [party, row] of this.impliedParties) draft.add('parties', party, [row]);
    const rows = early === 1 ? '1 row is' : `${early.toLocaleString('en-US')} rows are`;
    const ofDates = `${rows} dated before --valid-from, and nothing before that day changes. To reach back, give an earlier day or none`;
    const warnings = [...(early > 0 ? [ofDates] : []), ...this.words.warnings, ...this.names.warnings];
    return { sections: draft.sections, lines: draft.lines, warnings };
  }

  private resolve(statement: Statement, pending: Pending): (() => unknown) | null {
    const { names, words, draft } = this;
    const { row, period } = pending;
    switch (statement.is) {
      case 'flow': {
        // The options for a side do not reach the layers in the middle of a row.
        const hasSides = !this.layered.has(row.tab);
        const source =
          statement.source && names.resolve(statement.source, hasSides ? { side: 'source' } : {});
        const target =
          statement.target && names.resolve(statement.target, hasSides ? { side: 'target' } : {});
        const isGuess = statement.source?.namespace === null || statement.target?.namespace === null;
        if (isGuess && source === target && statement.fields?.from === statement.fields?.to)
          refuse(
            'its source and its target come out as one. Give each side its namespace, in a column or with --source-namespace and --target-namespace',
          );
        const job = statement.job
          ? names.resolve(statement.job, { beside: target ?? source })
          : target && getOrCreate(this.loaders, target, () => names.jobWriting(target));
        if (job && statement.rule !== undefined)
          pending.facts.push([job, { rule: statement.rule, row, period }]);
        return job
          ? () => this.flows.add({ job, source, target, fields: statement.fields }, period, row)
          : null;
      }
      case 'node': {
        const { is, node: ref, ...rest } = statement;
        const [node, said] = [names.resolve(ref), { ...rest, ...this.withIds(rest, pending), row, period }];
        this.facts.check(node, said, pending.facts);
        pending.facts.push([node, said]);
        return null;
      }
      case 'term':
      case 'party': {
        const { is, ...rest } = statement;
        const links = statement.is === 'term' && {
          ...this.withIds(statement, pending),
          ...filled({ parent: statement.parent && words.require('term', statement.parent) }),
        };
        const entry = {
          id: rest.id ?? words.idFor(is, rest.name),
          ...rest,
          ...links,
          ...draft.datesOf(period),
        };
        return () => draft.add(is === 'term' ? 'terms' : 'parties', entry, [row]);
      }
      case 'entry': {
        const { section, entry } = statement;
        const isDated = isEntry(entry) && !TIMELESS_SECTIONS.includes(section);
        return () => draft.add(section, isDated ? { ...draft.datesOf(period), ...entry } : entry, [row]);
      }
    }
  }

  private withIds({ owners, terms, policies }: Governance, { parties }: Pending): Governance {
    const { words } = this;
    return filled({
      terms: terms && unique(terms.map((name) => words.require('term', name))),
      policies: policies && unique(policies.map((name) => words.require('policy', name))),
      owners: owners?.map(({ party, role }) => {
        const { id, entry } = words.party(party);
        if (entry) parties.push(entry);
        return { party: id, role };
      }),
    });
  }
}

/** What the row in hand has said so far. */
interface Pending {
  readonly row: ReadRow;
  readonly period: Period;
  readonly facts: [NamedNode, Said][];
  readonly parties: PartyEntry[];
}

const isEntry = (value: unknown): value is Entry =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
