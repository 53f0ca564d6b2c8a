import { greatest, type NodeId, unique } from '#model';
import { BEGINNING, type Instant } from '#time';
import { batched } from '#ledger';
import { deedsOf, isDrop, writes } from './deeds.js';
import { Denotations } from './inflow.js';
import { Neighbours } from './neighbours.js';
import type { GraphNode } from './nodes.js';
import { type Deed, firstTime, lastTime } from './run-history.js';
import { perView, type View } from './view.js';

const dropsIn = perView((view) =>
  batched<NodeId, Instant | null>(async (nodes) => {
    const known = new Denotations(view, new Neighbours(view, null));
    await known.neighbours.load(nodes);
    return Promise.all(nodes.map((node) => dropOf(known, node)));
  }),
);

/** When the dataset was dropped, unless it has been written since. */
export async function droppedAt({ kind, view, names }: GraphNode): Promise<Instant | null> {
  return kind === 'JOB' ? null : dropsIn(view)(names[0].id);
}

async function dropOf(known: Denotations, node: NodeId): Promise<Instant | null> {
  const { view, neighbours } = known;
  const names = neighbours.namesOf(node);
  const reuses = names
    .flatMap((name) => neighbours.symlinksOf(name))
    .flatMap((symlink) =>
      symlink.state === 'FOLDER_REUSED' && symlink.leftAt !== null
        ? { ...symlink, leftAt: symlink.leftAt }
        : [],
    );
  // A drop at a folder that has changed hands is that of the table which was there.
  const ofLostFolders = reuses.filter(({ table, dropped }) => dropped && names.includes(table));
  const ofEarlierTables = reuses.filter(({ folder }) => names.includes(folder));
  const drops = deedsOf(known.changesOf(node).filter(isDrop));
  if (drops.length + ofLostFolders.length === 0) return null;

  const writtenAt = await lastTime(view, await writersOf(view, names), view.asOf);
  const from = greatest([writtenAt, ...ofEarlierTables.map(({ leftAt }) => leftAt + 1)]);
  const times = [await firstTime(view, drops, from), ...ofLostFolders.map(({ leftAt }) => leftAt)];
  const at = Math.min(...times.filter((time) => time >= from));
  return at === Infinity ? null : at;
}

/** Found by their statements, since a write that tells nothing new of its job makes no claim. */
async function writersOf({ snapshot, rules }: View, names: readonly NodeId[]): Promise<Deed[]> {
  const naming = await snapshot.events.statementsNaming((await snapshot.spellings(names, rules)).flat());
  const own = new Set(names);
  const pairs = naming.flatMap(({ statement }) => {
    const { subject, outputs, rebuilt } = rules.respell(statement);
    return [...outputs, ...rebuilt].filter((id) => own.has(id)).map((id) => `${subject} ${id}`);
  });
  return unique(pairs).map((pair) => {
    const [source = '', dataset = ''] = pair.split(' ');
    return { source, dataset, since: BEGINNING, isDoneOn: (occasion) => writes(occasion, dataset) };
  });
}
