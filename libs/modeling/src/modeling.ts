import { followRules, overlayFollowingRules } from '#ingest';
import {
  type CommitNote,
  type Draft,
  type Ledger,
  saveParties,
  type Uncommitted,
  type Snapshot,
} from '#ledger';
import { View } from '#lineage';
import { type Claim, contentOf, count, nodesNamedBy, spliceClaims, uniqueBy, VarveError } from '#model';
import { maskTexts } from '#openlineage';
import { ALWAYS, type Calendar } from '#time';
import { type Change, changesIn } from './changes.js';
import { checkShape } from './check-shape.js';
import type { DescribedChange } from './describe-changes.js';
import type { ModelSource } from './parse.js';
import { plan, type Plan, type Route } from './plan.js';
import { type Problem, Problems } from './problems.js';

/** What a model file, or a series of edits, would do to one snapshot. */
export interface Prepared extends Plan {
  readonly model: string;
  /** The change as people read it: what each claim gains or loses. */
  readonly changes: readonly Change[];
  /** The source's own. */
  readonly reason: string | null;
  readonly warnings: readonly Problem[];
}

const WIPES_SHOWN = 10;

/** Turns models into changes. Whether a caller may commit one is for `Review` to say, so users go through that. */
export class Modeling {
  constructor(
    private readonly ledger: Ledger,
    private readonly calendar: Calendar,
  ) {}

  /** Works out the effect of a source, together with what was prepared `earlier`, or refuses it with all its errors. */
  async prepare(
    snapshot: Snapshot,
    { data, locate, citing, adds }: ModelSource,
    route: Route,
    earlier?: Prepared,
  ): Promise<Prepared> {
    const problems = new Problems(locate);
    const shaped = checkShape(maskTexts(data), problems);
    const own = await plan(
      earlier ? await snapshot.with(earlier) : snapshot,
      { ...shaped, citing, adds },
      route,
      this.calendar,
      problems,
    );
    const planned = earlier ? combine(earlier, own) : own;
    return {
      ...planned,
      model: shaped.document.model,
      changes: changesIn(planned.change),
      reason: shaped.document.reason ?? null,
      warnings: [...(earlier?.warnings ?? []), ...problems.warnings()],
    };
  }

  /** Records the change and what follows from it, as the draft's commit. That is null where nothing changed. */
  async commit(
    draft: Draft,
    { model, change, changes, nodes, parties }: Prepared,
    note: Omit<CommitNote, 'kind'>,
  ): Promise<{ commit: number | null; rederived: number }> {
    await saveParties(draft.session.sql, parties);
    await draft.record(change, nodes);
    const derived = await followRules(draft, change);
    const correction = changes.some(({ kind }) => kind === 'WIPED');
    const details = { ...note.details, model, ...(correction && { correction }) };
    const head = await draft.seal({ ...note, kind: 'MODEL', details });
    return { commit: head?.number ?? null, rederived: derived.open.length + derived.close.length };
  }

  /** The view as it would be if this model source were merged. Nothing is written. */
  async viewIfApplied(view: View, source: ModelSource, route: Route): Promise<View> {
    return this.viewIfChanged(view, await this.prepare(view.snapshot, source, route));
  }

  /** The view as it would be with this change committed, and with all that its rules would derive from events. */
  async viewIfChanged(view: View, uncommitted: Uncommitted): Promise<View> {
    const { overlay } = await overlayFollowingRules(view.snapshot, uncommitted);
    return View.open(this.ledger, { ...view.moment, overlay });
  }

  refuseWipes(changes: readonly DescribedChange[]): void {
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

/** One plan with the effect of two, of which the second was made over the first. What it undoes leaves no trace. */
function combine(first: Plan, second: Plan): Plan {
  const identify = (claim: Claim): string => `${contentOf(claim)} ${claim.from} ${claim.to}`;
  const [opened, closed] = [
    new Set(first.change.open.map(identify)),
    new Set(second.change.close.map(identify)),
  ];
  const change = spliceClaims(
    [...first.change.close, ...second.change.close.filter((claim) => !opened.has(identify(claim)))],
    [...first.change.open.filter((claim) => !closed.has(identify(claim))), ...second.change.open],
    [ALWAYS],
  );
  const named = new Set(change.open.flatMap(nodesNamedBy));
  const nodes = uniqueBy([...first.nodes, ...second.nodes], ({ id }) => id).filter(({ id }) => named.has(id));
  return { change, nodes, parties: new Map([...first.parties, ...second.parties]) };
}
