import type { StoredEvent } from '#ledger';
import { schemaVersion } from '#lineage';
import {
  getOrCreate,
  groupBy,
  type NamedNode,
  namedNode,
  nodeId,
  type NodeId,
  type Rules,
  type Statement,
  unique,
  uniqueBy,
} from '#model';
import type { SentEvent, SentFacets, SentNode } from '#openlineage';
import {
  type Assertion,
  ASSERTION_FACETS,
  assertionsOf,
  distinct,
  type Metrics,
  metricsOf,
} from './quality.js';
import { countOf, entriesOf, textOf } from './sent.js';
import { type WriteMode, writeModeOf, type Writer } from './write-mode.js';

/** A dataset as one run read or wrote it, under the name that the naming rules give. */
export interface RunDataset extends NamedNode {
  /** The names that its events gave it, such as those of partition folders. */
  readonly sentAs: readonly string[];
  /** Of the schema that the run sent for it. */
  readonly schemaVersion: string | null;
  /** The store's own version of the data, such as a snapshot id: an input's first, and an output's last. */
  readonly dataVersion: string | null;
  /** Each that the run's events name, in order. */
  readonly dataVersions: readonly string[];
  readonly rowCount: number | null;
  readonly bytes: number | null;
  readonly fileCount: number | null;
  /** Null for an input. */
  readonly writeMode: WriteMode | null;
  readonly metrics: Metrics | null;
  readonly assertions: readonly Assertion[];
  /** Its input or output facets. */
  readonly facets: SentFacets;
}

/** An event of a run, with its facets unless it has been erased. */
export interface Told {
  readonly event: StoredEvent;
  readonly sent: SentEvent | undefined;
}

type Side = 'inputs' | 'outputs';

/** Names come from statements, which outlive an erasure, and all else from the bodies. */
export function datasetsOf(
  side: Side,
  told: readonly Told[],
  rules: Rules,
  run: Omit<Writer, 'outputs'>,
): RunDataset[] {
  // The events of a run name much the same datasets, and an id costs a hash.
  const spellings = new Map<string, NamedNode>();
  const stated = new Set(
    unique(told.map(({ event }) => event.statement)).flatMap(({ nodes }) => nodes.map(({ id }) => id)),
  );
  const spelled = ({ namespace, name }: SentNode): NamedNode =>
    getOrCreate(spellings, JSON.stringify([namespace, name]), () => {
      // An old statement holds a name as it came, and not in its canonical form.
      const id = nodeId('DATASET', { namespace, name });
      return rules.spell(
        stated.has(id) ? { id, namespace, name } : namedNode('DATASET', { namespace, name }),
      );
    });
  const statements = unique(told.map(({ event }) => rules.respell(event.statement)).reverse());
  const mentions = told.map(({ sent }) => groupBy(sent?.[side] ?? [], (given) => spelled(given).id));
  const names = uniqueBy(
    [
      ...told.flatMap(({ sent }) => sent?.[side].map(spelled) ?? []),
      ...statements.flatMap((statement) => namedIn(statement, side)),
    ],
    ({ id }) => id,
  );
  const schemas = schemaVersionsIn(statements, side);
  return names.map(({ id, namespace, name }) => {
    const byEvent = mentions.map((some) => some.get(id) ?? []);
    const own = byEvent.flat();
    const facets = merged(own.map(allFacetsOf));
    const versions = own.flatMap((one) => textOf(entriesOf(one.facets.version).datasetVersion) ?? []);
    const statistics = entriesOf(facets[side === 'inputs' ? 'inputStatistics' : 'outputStatistics']);
    // One event can list a dataset once for each check, and a later event's checks replace them all.
    const checked = byEvent.findLast((same) => same.some(carriesAssertions)) ?? [];
    return {
      id,
      namespace,
      name,
      sentAs: unique(own.map((one) => one.name)),
      schemaVersion: schemas.get(id) ?? null,
      dataVersion: versions.at(side === 'inputs' ? 0 : -1) ?? null,
      dataVersions: unique(versions),
      rowCount: countOf(statistics.rowCount),
      bytes: countOf(statistics.size),
      fileCount: countOf(statistics.fileCount),
      writeMode:
        side === 'inputs'
          ? null
          : writeModeOf({ namespace, name }, facets, { ...run, outputs: names.length }),
      metrics: metricsOf(facets),
      assertions: distinct(
        checked.flatMap((one) => assertionsOf({ namespace, name }, allFacetsOf(one), run.wary)),
      ),
      facets: merged(own.map(({ runFacets }) => runFacets)),
    };
  });
}

/** A later facet replaces an earlier one whole. */
export function merged(facets: readonly SentFacets[]): SentFacets {
  return Object.fromEntries(facets.flatMap((some) => Object.entries(some)));
}

const allFacetsOf = ({ facets, runFacets }: SentNode): SentFacets => ({ ...facets, ...runFacets });

const carriesAssertions = (one: SentNode): boolean =>
  ASSERTION_FACETS.some((key) => key in one.facets || key in one.runFacets);

function namedIn({ nodes, inputs, outputs, dropped }: Statement, side: Side): NamedNode[] {
  const ids = new Set(side === 'inputs' ? inputs : [...outputs, ...dropped]);
  return nodes.filter(({ id }) => ids.has(id));
}

/** `statements` come newest first. */
function schemaVersionsIn(statements: readonly Statement[], side: Side): Map<NodeId, string> {
  const key = side === 'inputs' ? 'read' : 'written';
  const versions = new Map<NodeId, string>();
  for (const fact of statements.flatMap(({ facts }) => facts)) {
    if (fact.aspect === 'schema' && fact.value && fact.key === key && !versions.has(fact.subject))
      versions.set(fact.subject, schemaVersion(fact.value.fields));
  }
  return versions;
}
