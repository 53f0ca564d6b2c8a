import { followRules } from '#ingest';
import { type Ledger, type Principal, saveParties, type Snapshot } from '#ledger';
import { type Described, describeClaims, nearNames } from '#lineage';
import { count, kindOf, type NamedNode, type NodeKind, VarveError, withAspect } from '#model';
import type { Calendar } from '#time';
import { type Change, changesIn } from './changes.js';
import { checkShape } from './check-shape.js';
import type { ModelSource } from './parse.js';
import { plan, type Plan, type Route } from './plan.js';
import { type Problem, Problems } from './problems.js';

export interface ApplyOptions {
  readonly route: Route;
  readonly actor: Principal;
  readonly dryRun: boolean;
  /** Allows wiping recorded claims from their very start. */
  readonly correct: boolean;
  /** In place of the model's own. */
  readonly reason?: string | null;
}

export interface NewNode extends NamedNode {
  readonly kind: NodeKind;
  readonly nearMatches: readonly NamedNode[];
}

export interface ModelResult {
  readonly model: string;
  readonly dryRun: boolean;
  /** Null for a dry run, and where nothing changed. */
  readonly commit: number | null;
  readonly changes: readonly (Change & Described)[];
  /** How many claims from events a change of rules wrote or closed. */
  readonly rederived: number;
  readonly newNodes: readonly NewNode[];
  readonly warnings: readonly Problem[];
}

/** Each look for near matches reads all names, so a first load of a large model gets only this many. */
const MAX_LOOKS = 100;
const WIPES_SHOWN = 10;

export class Modeling {
  constructor(
    private readonly ledger: Ledger,
    private readonly calendar: Calendar,
  ) {}

  async apply({ data, locate }: ModelSource, options: ApplyOptions): Promise<ModelResult> {
    const { ledger, calendar } = this;
    const { route, actor, dryRun } = options;
    const problems = new Problems(locate);
    const shaped = checkShape(data, problems);
    const { model } = shaped.document;
    const prepare = async (
      snapshot: Snapshot,
    ): Promise<{ planned: Plan; changes: (Change & Described)[] }> => {
      const planned = await plan(snapshot, shaped, route, calendar, problems);
      const fields = withAspect(planned.change.open, 'field').map(({ key, subject, value }) => ({
        id: key,
        dataset: subject,
        name: value.name,
      }));
      const changes = await describeClaims(snapshot, changesIn(planned.change), { ...planned, fields });
      if (!options.correct) this.refuseWipes(changes);
      return { planned, changes };
    };

    const { planned, changes, before, commit, rederived } = dryRun
      ? await ledger
          .moments()
          .resolve({})
          .then(async ({ head }) => ({
            ...(await prepare(ledger.snapshot(head))),
            before: head,
            commit: null,
            rederived: 0,
          }))
      : await ledger.write(async (draft) => {
          const prepared = await prepare(draft);
          const { change, nodes, parties } = prepared.planned;
          await saveParties(draft.session.sql, parties);
          await draft.record(change, nodes);
          const derived = await followRules(draft, change);
          const correction = prepared.changes.some(({ kind }) => kind === 'WIPED');
          const reason =
            options.reason ?? shaped.document.reason ?? `${correction ? 'Correct' : 'Update'} ${model}`;
          const head = await draft.seal({
            kind: 'MODEL',
            actor,
            reason,
            details: { model, ...(correction && { correction }) },
          });
          return {
            ...prepared,
            before: draft.previous,
            commit: head?.number ?? null,
            rederived: derived.open.length + derived.close.length,
          };
        });
    const newNodes = await findNewNodes(ledger.snapshot(before), planned.nodes, problems);
    return { model, dryRun, commit, changes, rederived, newNodes, warnings: problems.warnings() };
  }

  private refuseWipes(changes: readonly (Change & Described)[]): void {
    const wiped = changes.filter(({ kind }) => kind === 'WIPED');
    if (wiped.length === 0) return;
    const lines = wiped.map(({ subjectName, summary, from }) => {
      return `  ${subjectName === null ? '' : `${subjectName}: `}${summary}, from ${this.calendar.writeStart(from)}`;
    });
    const message = [
      `This would wipe ${count(wiped.length, 'recorded claim')} from the very start, so nothing was changed:`,
      ...lines.slice(0, WIPES_SHOWN),
      ...(lines.length > WIPES_SHOWN ? [`  and ${lines.length - WIPES_SHOWN} more`] : []),
      'If the world changed, give a later validFrom: the day it changed.',
      'If the record was wrong, apply it with --correct (in GraphQL, correct: true).',
    ];
    throw new VarveError('CORRECTION_REQUIRED', message.join('\n'));
  }
}

/** A typo must not make a phantom, so each node that is new comes with the known names that resemble it. */
async function findNewNodes(
  snapshot: Snapshot,
  nodes: readonly NamedNode[],
  problems: Problems,
): Promise<NewNode[]> {
  const known = new Set((await snapshot.names.byIds(nodes.map(({ id }) => id))).map(({ id }) => id));
  const fresh = nodes.filter(({ id }) => !known.has(id));
  if (fresh.length > MAX_LOOKS && snapshot.commit > 0) {
    problems.warn(
      [],
      `only the first ${MAX_LOOKS} of ${fresh.length} new nodes were compared with known names`,
    );
  }
  const newNodes: NewNode[] = [];
  for (const [index, { id, namespace, name }] of fresh.entries()) {
    const near = index < MAX_LOOKS ? await nearNames(snapshot, name) : [];
    const kind = kindOf(id);
    newNodes.push({
      id,
      kind,
      namespace,
      name,
      nearMatches: near.filter((other) => kindOf(other.id) === kind),
    });
  }
  return newNodes;
}
