import type { Snapshot } from '#ledger';
import {
  type Claim,
  type ClaimChange,
  describeName,
  groupBy,
  nodesNamedBy,
  type RecordedClaim,
  Rules,
  sourcesIn,
  unique,
  withAspect,
} from '#model';
import { overlaps } from '#time';
import type { Compilation } from './compilation.js';

// What is allowed, and probably not what the modeler meant.

export async function warnOfSurprises(
  snapshot: Snapshot,
  c: Compilation,
  recorded: readonly RecordedClaim[],
  change: ClaimChange,
): Promise<void> {
  const before = await snapshot.rules();
  const after = new Rules([...before.claims.filter(({ source }) => source !== c.model), ...c.claims]);
  warnOfEarlyDates(c, recorded);
  warnOfReplacedSpellings(c, after);
  if (withAspect(change.open, 'naming').length > 0) await warnOfDetachedModels(snapshot, c, before, after);
  await warnOfIdleSuppressions(snapshot, c);
  await warnOfOtherTypes(snapshot, c);
}

/** An old date that is on record already is no news: files keep them when their `validFrom` moves on. */
function warnOfEarlyDates(c: Compilation, recorded: readonly RecordedClaim[]): void {
  const onRecord = new Set(recorded.flatMap(({ from, to }) => [from, to]));
  const start = c.dates.calendar.writeStart(c.dates.window.from);
  for (const { path } of c.dates.early.filter(({ at }) => !onRecord.has(at))) {
    c.problems.warn(
      path,
      `is before the model's validFrom, so it counts from ${start}. To reach back, move validFrom back.`,
    );
  }
}

/** Rules apply to events alone, so a model that uses a spelling which they replace meets no event. */
function warnOfReplacedSpellings(c: Compilation, rules: Rules): void {
  for (const { path, ...node } of c.handles.nodes.values()) {
    const spelled = rules.spell(node);
    if (spelled.id === node.id) continue;
    c.problems.warn(
      path,
      `a naming rule gives events about this the name ${describeName(spelled)}; use that to meet them`,
    );
  }
}

async function warnOfDetachedModels(
  snapshot: Snapshot,
  c: Compilation,
  before: Rules,
  after: Rules,
): Promise<void> {
  const others = (await snapshot.claims.modeled(['model']))
    .map(({ source }) => source)
    .filter((model) => model !== c.model);
  const claims: Claim[] = await snapshot.claims.ofSources(others, ['MODELED']);
  for (const [model, own] of groupBy(claims, ({ source }) => source)) {
    for (const node of await snapshot.names.byIds(unique(own.flatMap(nodesNamedBy)))) {
      const spelled = after.spell(node);
      if (spelled.id === node.id || spelled.id === before.spell(node).id) continue;
      const effect = `the model ${model} names ${describeName(node)}, which events will no longer meet`;
      c.problems.warn(['naming'], `${effect}; change it to ${describeName(spelled)}`);
    }
  }
}

async function warnOfIdleSuppressions(snapshot: Snapshot, c: Compilation): Promise<void> {
  const suppressions = withAspect(c.claims, 'suppressedEdge');
  if (suppressions.length === 0) return;
  const around = await snapshot.links.around(unique(suppressions.map(({ subject }) => subject)), 'TO', false);
  for (const {
    subject,
    value: { from, via },
    path,
  } of suppressions) {
    const flows = [...(around.get(subject)?.flows ?? []), ...withAspect(c.claims, 'flow')];
    if (
      flows.some(
        (flow) =>
          (via ?? flow.subject) === flow.subject && sourcesIn(flow.value).get(subject)?.includes(from),
      )
    )
      continue;
    c.problems.warn(path, 'no source has claimed this edge under these names');
  }
}

/** Two models cannot both be right about a field's type, and only one of them can show. */
async function warnOfOtherTypes(snapshot: Snapshot, c: Compilation): Promise<void> {
  const typed = withAspect(c.claims, 'field').filter(({ value }) => value.type !== undefined);
  if (typed.length === 0) return;
  const recorded = await snapshot.claims.about(unique(typed.map(({ subject }) => subject)), ['field']);
  const others = groupBy(
    recorded.filter(({ source, value }) => source !== c.model && value.type !== undefined),
    ({ key }) => key,
  );
  for (const claim of typed) {
    const other = others
      .get(claim.key)
      ?.find((one) => one.value.type !== claim.value.type && overlaps(one, claim));
    if (!other) continue;
    c.problems.warn(
      claim.path,
      `the model ${other.source} gives ${claim.value.name} the type ${other.value.type ?? ''}; the two will show as a disagreement`,
    );
  }
}
