import { allFieldsOf } from '#governance';
import { fieldsOf, type GraphNode, retiredAt, titleOf, typeOf, wholeOf } from '#lineage';
import { groupBy, isJob, type NodeId, sourcesIn, unique, VarveError } from '#model';
import { affectedIn } from './affected.js';
import { answerOf, type Impact } from './answer.js';
import { type Cause, follow, type Hit, onJob, startAt } from './hit.js';
import { type Shift, shiftBy } from './layout.js';
import { feeds, isIndirect, type Link, Links, mayWrite, readerOf, writerOf } from './links.js';
import { walk } from './walk.js';
import { isSameType, listOf, type Namer, namerOf } from './words.js';

interface Displaced {
  readonly starts: Hit[];
  readonly readers: Hit[];
}

/** A dataset, field or job, with the links that leave it and all that enters where they lead. */
class Subject {
  private constructor(
    private readonly node: GraphNode,
    private readonly lookback: number,
    private readonly downstream: Links,
    private readonly upstream: Links,
    readonly links: readonly Link[],
    readonly name: Namer,
  ) {}

  static async open(node: GraphNode, lookback: number): Promise<Subject> {
    const {
      view,
      field,
      names: [{ id }],
    } = node;
    const [downstream, upstream] = [
      new Links(view, 'DOWNSTREAM', lookback),
      new Links(view, 'UPSTREAM', lookback),
    ];
    await downstream.prepare([id]);
    // A job is mostly the `via` of its edges, so they are found from what its flows write.
    const flows = isJob(id) ? await view.snapshot.claims.about([id], ['flow']) : [];
    const written = unique(flows.flatMap(({ value }) => [...sourcesIn(value).keys()])).sort();
    const leaving = downstream.reading(id, field);
    await upstream.prepare([id, ...written, ...leaving.map(({ edge }) => edge.to)]);
    const through = unique(written.map((one) => upstream.preferred(one))).flatMap((one) => upstream.at(one));
    const links = [...leaving, ...through.filter(({ edge }) => edge.via === id)];
    const targets = unique([id, ...links.map(({ edge }) => edge.to)]);
    const name = await namerOf(view, [
      ...targets,
      ...targets.flatMap((one) => upstream.at(one).map(writerOf)),
    ]);
    return new Subject(node, lookback, downstream, upstream, links, name);
  }

  start(cause: Cause, reason: string): Hit {
    return { ...startAt(this.node.names[0].id, this.node.field, cause, reason), subject: true };
  }

  /** The writers that a target would have left. */
  rivals(): (target: NodeId) => Link[] {
    const lost = new Map(
      [...groupBy(this.links, ({ edge }) => edge.to)].map(([target, links]) => {
        const writers = new Set(links.map(writerOf));
        return [
          target,
          this.upstream.at(target).filter((link) => feeds(link) && !writers.has(writerOf(link))),
        ];
      }),
    );
    return (target) => lost.get(target) ?? [];
  }

  /** The jobs that read it, each with what `say` makes of its link. */
  readers(start: Hit, say: (link: Link) => string): Hit[] {
    return this.links.flatMap((link) => {
      const job = readerOf(link);
      return job === null ? [] : { ...onJob(follow(start, link), job), reason: say(link) };
    });
  }

  /** The jobs that write the field. */
  writers(start: Hit, words: string): Hit[] {
    return this.upstream
      .at(start.node)
      .filter((link) => isJob(writerOf(link)) && mayWrite(link, start.field ?? ''))
      .map((link) => ({
        ...onJob(follow(start, link), writerOf(link)),
        indirect: false,
        link: null,
        reason: `It ${link.coarse ? 'may write' : 'writes'} ${words}`,
      }));
  }

  /** What reads the fields that move within the record, and the jobs that do the reading. */
  async displaced(shift: Shift | null, event: string): Promise<Displaced> {
    const { id } = this.node.names[0];
    const found: Displaced = { starts: [], readers: [] };
    if (!shift) return found;
    const name = await namerOf(this.node.view, [
      id,
      ...this.downstream.at(id).flatMap((link) => readerOf(link) ?? []),
    ]);
    const followed = new Set<Link>();
    for (const field of shift.fields) {
      const what = `${name(id, field)}, which ${shift.words} in its record once ${event}`;
      for (const link of this.downstream.reading(id, field)) {
        if (followed.has(link)) continue;
        followed.add(link);
        const job = readerOf(link);
        const mend = `${job === null ? 'its reader' : name(job)} is changed or compiled for the new layout`;
        const cause: Cause = {
          severity: 'BREAKS',
          explain: () => `It rests on ${what}. It breaks unless ${mend}.`,
        };
        const hit = follow({ ...startAt(id, field, cause), uncertain: shift.uncertain }, link);
        found.starts.push(hit);
        if (job !== null) found.readers.push({ ...onJob(hit, job), reason: `It ${reads(link)} ${what}.` });
      }
    }
    return found;
  }

  /** The walk goes on from `starts`, and not from the hits `beside` them. */
  async answer(
    title: string,
    starts: readonly Hit[],
    beside: readonly Hit[],
    notes: string[] = [],
  ): Promise<Impact> {
    const {
      node: { view },
      lookback,
    } = this;
    const { hits, truncated } = await walk(this.downstream, starts, view.maxEdges);
    const scene = { hits: [...beside, ...hits], before: view, after: view, governed: view };
    const limits = truncated ? (['EDGES'] as const) : [];
    const affected = await affectedIn([scene], lookback);
    return answerOf(
      { view, lookback, title, notes: [...notes, ...(await this.caveats())], limits },
      affected,
    );
  }

  /** A name stays known after its time, and an empty answer about it must not read as "safe". */
  private async caveats(): Promise<string[]> {
    const { node } = this;
    if (retiredAt(node) !== null) return [`${node.name} is already retired at that moment.`];
    if (node.field === null || this.links.some(({ coarse, ended }) => !coarse && !ended)) return [];
    const fields = await allFieldsOf(wholeOf(node), 0);
    return fields.some(({ field }) => field === node.field)
      ? []
      : [`${node.name} has no field ${node.field} at that moment, though it has at another.`];
  }
}

/** A job that alone writes a dataset bears on all of it, whichever fields its mappings name. */
const inWhole = (hit: Hit): Hit => ({ ...hit, field: null, vague: false, indirect: false });

export async function impactOf(node: GraphNode, lookback: number): Promise<Impact> {
  const [subject, title] = [await Subject.open(node, lookback), titleOf(node)];
  const start = subject.start(
    { severity: 'AFFECTED', explain: () => `It depends on ${title}.` },
    'It is what was asked about.',
  );
  if (node.kind !== 'JOB') return subject.answer(`Impact of ${title}`, [start], []);
  const rivals = subject.rivals();
  const written = subject.links.map((link) => {
    const hit = { ...follow(start, link), reason: `${title} writes it.` };
    return rivals(hit.node).length > 0 ? hit : inWhole(hit);
  });
  return subject.answer(`Impact of ${title}`, written, [start]);
}

/** Where each link leads once it carries nothing: to something that breaks, or that another writer keeps alive. */
function losses(subject: Subject, start: Hit, event: string): Hit[] {
  const { name } = subject;
  const rivalsOf = subject.rivals();
  const retiresJob = isJob(start.node);
  return subject.links.map((link) => {
    const hit = follow(start, link);
    const { node, field } = hit;
    if (isJob(node)) return hit;
    const rivals = rivalsOf(node);
    const keepers = field === null ? rivals : rivals.filter((rival) => mayWrite(rival, field));
    const whole = retiresJob && rivals.length === 0;
    const [target, writer] = [name(node, whole ? null : field), name(writerOf(link))];
    const others = (links: readonly Link[]): string => listOf(links.map((one) => name(writerOf(one))));
    if (keepers.length > 0) {
      const explain = (): string => `It comes from ${target}, which loses one of its writers once ${event}.`;
      const reason = `${target} loses what ${writer} writes, and keeps ${others(keepers)}.`;
      return { ...hit, cause: { severity: 'CHANGES', explain }, reason };
    }
    const rest = rivals.length > 0 ? ` Other fields are written by ${others(rivals)}.` : '';
    const reason = retiresJob
      ? `${target} loses its only writer, ${writer}.${rest}`
      : `${target} has no writer but ${writer}, which loses an input once ${event}.${rest}`;
    const explain = (): string => `It comes from ${target}, which breaks once ${event}.`;
    return { ...(whole ? inWhole(hit) : hit), cause: { severity: 'BREAKS', explain }, reason };
  });
}

const breaksOnce = (event: string): Cause => ({
  severity: 'BREAKS',
  explain: () => `It loses an input once ${event}.`,
});
const reads = (link: Link): string =>
  link.coarse ? 'may read' : isIndirect(link) ? 'picks rows by' : 'reads';

export async function ifRetired(node: GraphNode, lookback: number): Promise<Impact> {
  if (node.field !== null) throw new VarveError('BAD_USER_INPUT', 'A field is dropped, not retired.');
  const [subject, title] = [await Subject.open(node, lookback), titleOf(node)];
  const event = `${title} is retired`;
  const start = subject.start(breaksOnce(event), `${event}.`);
  const readers =
    node.kind === 'JOB' ? [] : subject.readers(start, () => `It reads ${title}, which is retired.`);
  return subject.answer(`If ${event}`, losses(subject, start, event), [start, ...readers]);
}

function requireField({ field, name }: GraphNode, done: string): string {
  if (field !== null) return field;
  throw new VarveError(
    'BAD_USER_INPUT',
    `Only a field can be ${done}. Name one of ${name}, or retire it whole.`,
  );
}

export async function ifDropped(node: GraphNode, lookback: number): Promise<Impact> {
  requireField(node, 'dropped');
  const [subject, title] = [await Subject.open(node, lookback), titleOf(node)];
  const event = `${title} is dropped`;
  const start = subject.start(breaksOnce(event), `${event}.`);
  const displaced = await subject.displaced(await shiftBy(node, null), event);
  return subject.answer(
    `If ${event}`,
    [...losses(subject, start, event), ...displaced.starts],
    [
      start,
      ...subject.readers(start, (link) => `It ${reads(link)} ${title}, which is dropped.`),
      ...subject.writers(start, `${title}, which is dropped.`),
      ...displaced.readers,
    ],
  );
}

export async function ifRenamed(node: GraphNode, to: string, lookback: number): Promise<Impact> {
  const from = requireField(node, 'renamed');
  const [subject, title] = [await Subject.open(node, lookback), titleOf(node)];
  const heading = `If ${title} is renamed to ${to}`;
  if (to === from) return subject.answer(heading, [], [], ['That is its name already, so nothing changes.']);
  if ((await allFieldsOf(wholeOf(node), 0)).some(({ field }) => field === to))
    throw new VarveError('BAD_USER_INPUT', `${node.name} already has a field "${to}".`);

  const start = subject.start(
    { severity: 'BREAKS', explain: () => `It uses the old name ${from}.` },
    `${title} is renamed to ${to}.`,
  );
  const starts = subject.links.map((link) => {
    const reader = subject.name(link.edge.via ?? link.edge.to);
    const explain = (): string => `It breaks unless ${reader} is changed to read ${to} for ${from}.`;
    return { ...follow(start, link), cause: { severity: 'BREAKS', explain } } as const;
  });
  return subject.answer(heading, starts, [
    { ...start, cause: { ...start.cause, severity: 'CHANGES' } },
    ...subject.readers(start, (link) => `It ${reads(link)} the old name ${from}, and must use ${to}.`),
    ...subject.writers(start, `the old name ${from}, and must use ${to}.`),
  ]);
}

/** Values of the new type travel as far as they flow. Past a join or a filter, it is the rows that may differ. */
export function retyping(title: string, from: string | null, to: string): Cause {
  const change = `${title}, whose type changes from ${from ?? 'an unstated one'} to ${to}`;
  const explain = (hit: Hit): string => {
    let turn = hit;
    while (turn.previous?.indirect) turn = turn.previous;
    if (!turn.indirect) return `It takes values from ${change}.`;
    const joins = turn.link?.how.some(({ subtype }) => subtype === 'JOIN');
    return joins
      ? `It rests on a join on ${change}, so the keys may no longer match.`
      : `Its rows are picked by ${change}, so they may compare differently.`;
  };
  return { severity: 'CHANGES', explain };
}

export async function ifRetyped(node: GraphNode, to: string, lookback: number): Promise<Impact> {
  requireField(node, 'retyped');
  const [subject, title, from] = [await Subject.open(node, lookback), titleOf(node), await typeOf(node)];
  const heading = `If ${title} is retyped${from === null ? '' : ` from ${from}`} to ${to}`;
  if (from !== null && isSameType(from, to))
    return subject.answer(heading, [], [], ['That is its type already, so nothing changes.']);

  const start = subject.start(retyping(title, from, to), `${title} becomes ${to}.`);
  const copies = await Promise.all(
    subject.links.map(async (link) => {
      const hit = follow(start, link);
      const fields = hit.field === null || hit.indirect ? [] : await fieldsOf(node.view, [hit.node]);
      const type = fields.find(({ name }) => name === hit.field)?.type;
      if (type === undefined || from === null || !isSameType(type, from)) return [];
      return {
        ...hit,
        reason: `${subject.name(hit.node, hit.field)} is still ${type}, and would take ${to} from ${title}.`,
      };
    }),
  );
  const shift = await shiftBy(node, to);
  const displaced = await subject.displaced(shift, `${title} becomes ${to}`);
  return subject.answer(
    heading,
    [start, ...displaced.starts],
    [...copies.flat(), ...subject.writers(start, `${title}, which must become ${to}.`), ...displaced.readers],
    shift?.uncertain
      ? [`Varve cannot tell whether ${to} takes as many bytes, so the fields after it may move.`]
      : [],
  );
}
