import { type GraphNode, nodesOfPlaces, type View } from '#lineage';
import { namedNode, nodeId, type NodeId, unique, VarveError } from '#model';
import { revisionKey, type SpanSide, traceKey, traceKeyOfRun } from '#openlineage';
import { type FoundSpan, type Link, type Step, stepsOf, withSpans } from './steps.js';

export const MAX_STEPS = 1000;
const MAX_KEYS = 100_000;

export interface Journey {
  readonly view: View;
  readonly steps: readonly Step[];
  readonly truncated: boolean;
}

interface Revised {
  readonly dataset: NodeId;
  readonly revisions: readonly string[];
}

/** The spans of a trace, and those of other traces that its revisions lead back or on to. */
export async function journeyOfTrace(view: View, traceId: string): Promise<Journey> {
  // As a tracing tool shows it, or as a `traceparent` header holds it.
  const id = /^(?:00-)?([0-9a-f]{32})(?:-[0-9a-f]{16}-[0-9a-f]{2})?$/.exec(traceId.toLowerCase())?.[1];
  if (id === undefined) throw new VarveError('BAD_USER_INPUT', 'A trace id has 32 hex digits.');
  const search = new Search(view);
  const spans = await search.find([traceKey(id)], 'TRACE');
  await search.follow('inputs', search.revisedBy(spans, 'inputs'));
  await search.follow('outputs', search.revisedBy(spans, 'outputs'));
  return search.journey();
}

/** The spans that led to a revision and came of it, and the other spans of their traces. */
export async function journeyOfRevision({ view, id }: GraphNode, revision: string): Promise<Journey> {
  const search = new Search(view);
  const start = [{ dataset: id, revisions: [revision] }];
  const spans = [...(await search.follow('inputs', start)), ...(await search.follow('outputs', start))];
  await search.find(unique(spans.map(({ event }) => traceKeyOfRun(event.runId ?? ''))), 'TRACE');
  return search.journey();
}

class Search {
  private readonly found = new Map<number, readonly [FoundSpan, Link]>();
  private readonly asked = new Set<string>();
  private readonly spellings = new Map<NodeId, NodeId[]>();
  private truncated = false;

  constructor(private readonly view: View) {}

  /** The spans with these keys, as far as the limit has room for them. */
  async find(keys: readonly string[], link: Link): Promise<FoundSpan[]> {
    if (keys.length === 0) return [];
    const { view, found } = this;
    const events = await view.snapshot.events.withSpanKeys(keys, view.asOf, MAX_STEPS + 1);
    const fresh = events.filter(({ id }) => !found.has(id));
    const room = MAX_STEPS - found.size;
    if (fresh.length > room) this.truncated = true;
    for (const span of await withSpans(view, fresh.slice(0, room))) found.set(span.event.id, [span, link]);
    return events.flatMap(({ id }) => found.get(id)?.[0] ?? []);
  }

  /** Back through what each writer read, or on through what each reader wrote, and never from one way to the other. */
  async follow(side: SpanSide, start: readonly Revised[]): Promise<FoundSpan[]> {
    const otherSide = side === 'inputs' ? 'outputs' : 'inputs';
    const met = new Set<FoundSpan>();
    for (let level = start; level.length > 0;) {
      const spans = await this.find(await this.newKeys(otherSide, level), 'REVISION');
      level = this.revisedBy(
        spans.filter((span) => !met.has(span)),
        side,
      );
      for (const span of spans) met.add(span);
    }
    return [...met];
  }

  revisedBy(spans: readonly FoundSpan[], side: SpanSide): Revised[] {
    return spans
      .flatMap(({ span }) => span?.[side] ?? [])
      .filter(({ revisions }) => revisions.length > 0)
      .flatMap(({ revisions, namespace, name }) => {
        // A span's keys are made from the name as it came, which in an old event may not be canonical.
        const sent = { id: nodeId('DATASET', { namespace, name }), namespace, name };
        const ids = [sent, namedNode('DATASET', sent)].map((node) => this.view.rules.spell(node).id);
        return unique(ids).map((dataset) => ({ dataset, revisions }));
      });
  }

  journey(): Journey {
    return { view: this.view, steps: stepsOf(this.found.values()), truncated: this.truncated };
  }

  private async newKeys(side: SpanSide, level: readonly Revised[]): Promise<string[]> {
    await this.loadSpellings(unique(level.map(({ dataset }) => dataset)));
    const keys: string[] = [];
    for (const { dataset, revisions } of level) {
      for (const spelling of this.spellings.get(dataset) ?? []) {
        for (const key of revisions.map((revision) => revisionKey(side, spelling, revision)))
          if (this.asked.size < this.asked.add(key).size) keys.push(key);
        if (this.asked.size <= MAX_KEYS) continue;
        this.truncated = true;
        return keys;
      }
    }
    return keys;
  }

  /** Spans are indexed by the names that they came with, which aliases and naming rules join. */
  private async loadSpellings(datasets: readonly NodeId[]): Promise<void> {
    const { view, spellings } = this;
    const wanted = datasets.filter((id) => !spellings.has(id));
    const nodes = await nodesOfPlaces(
      view,
      wanted.map((node) => ({ node, field: null })),
    );
    for (const [index, id] of wanted.entries())
      spellings.set(id, (await view.snapshot.spellings(nodes[index]?.ids ?? [], view.rules)).flat());
  }
}
