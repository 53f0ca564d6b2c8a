import type { Snapshot } from '#ledger';
import { count, least, nodesNamedBy, VarveError } from '#model';
import { decompile, readModel, type RecordedModel, TIMELESS } from '#modeling';
import {
  csvOf,
  FORMAT_MARK,
  LIMITS,
  rowsOfClaims,
  rowsOfEntries,
  type SheetRows,
  type Table,
  tablesOf,
} from '#sheets';
import type { Calendar, Instant } from '#time';
import { Turns, writeOnThread } from './thread.js';

export type SheetFormat = 'xlsx' | 'csv';

const turns = new Turns('exports');

/** A model's whole history or, with `asOf`, what held then, as a file that imports back to the same claims. */
export function exportSheets(
  snapshot: Snapshot,
  { model, format, asOf }: { model: string; format: SheetFormat; asOf: Instant | null },
  calendar: Calendar,
): Promise<Uint8Array> {
  return turns.take(async () => {
    const rows = rowsOfModel(await readModel(snapshot, model, calendar, asOf), calendar);
    const total = Object.values(rows).reduce((sum, { length }) => sum + length, 0);
    if (total > LIMITS.rows)
      throw new VarveError(
        'TOO_LARGE',
        `${model} takes ${count(total, 'row')}, and a spreadsheet may have ${count(LIMITS.rows, 'row')}. Export it as a model file, or at one date.`,
      );
    if (format === 'csv') return Buffer.from(csvOf(rows));
    const about: Table = {
      name: 'About',
      columns: [
        ['Model', 24],
        [model, 60],
      ],
      rows: [
        ['Holds', asOf === null ? 'its whole history' : `what was true at ${calendar.minute(asOf)}`],
        [
          'As known at',
          `commit ${snapshot.commit}${snapshot.overlay ? ', with a change that is only proposed' : ''}`,
        ],
        ['Dates are days in', calendar.zone],
        ['Written in', FORMAT_MARK],
      ],
    };
    return writeOnThread([...tablesOf(rows), about]);
  });
}

/** What has no columns of its own goes as entries of a model file, so that nothing is left out. */
function rowsOfModel({ claims, nodes, parties }: RecordedModel, calendar: Calendar): SheetRows {
  const { rows, rest } = rowsOfClaims(claims, nodes, parties, calendar);
  const named = new Set(rest.flatMap(nodesNamedBy));
  const document = decompile(
    '',
    rest,
    nodes.filter(({ id }) => named.has(id)),
    parties,
    calendar,
  );
  const starts = [rest, claims].map((some) =>
    least(some.filter(({ aspect }) => !TIMELESS.includes(aspect)).map(({ from }) => from)),
  );
  return { ...rows, other: rowsOfEntries(document, calendar.writeStart(starts.find(Number.isFinite) ?? 0)) };
}
