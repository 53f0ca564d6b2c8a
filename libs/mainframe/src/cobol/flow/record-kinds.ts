/** The records of a file share their bytes, so a program may fill the one that it writes through the names of another. */
import { groupBy } from '#model';
import type { Assignment, Place } from '../code/instructions.js';
import { ancestorsOf, type Item } from '../data/items.js';
import type { Reaching } from './lookups.js';
import { fieldsIn } from './views.js';

const NONE: ReadonlySet<Reaching> = new Set();

const targetOf = ({ assigned }: Reaching): Place => (assigned.instruction.effect as Assignment).target;

/**
 * The assignments that borrow another description's names to fill `record`, which starts at `start` of its storage.
 * A description is a kind of record by itself where it sets the first byte on some other path than `record` does.
 * Where `record` does not set that byte at all, the other is a kind by itself unless their fields line up.
 */
export function borrowedAmong(
  assignments: readonly Reaching[],
  record: Item,
  start: number,
): ReadonlySet<Reaching> {
  if (!record.parent && record.storage.records.length < 2) return NONE;
  const around = new Set(ancestorsOf(record));
  const descriptions = groupBy(assignments, (one) => {
    const { item } = targetOf(one);
    if (item.storage !== record.storage) return undefined;
    const description = [item, ...ancestorsOf(item)].findLast((each) => !around.has(each));
    // To clear or fill a description as a whole says nothing of the kind of record.
    return description === item ? undefined : description;
  });
  const setsFirstByte = (own: readonly Reaching[] = []): boolean => own.some((one) => one.start <= start);
  const linesUp = (one: Reaching): boolean => {
    const { offset, size } = targetOf(one).item;
    const fields = fieldsIn({ item: record, start: record.offset }, { start: offset, end: offset + size });
    return fields.length === 0 || (fields[0]?.start === offset && fields.at(-1)?.end === offset + size);
  };
  const isOwnKind = setsFirstByte(descriptions.get(record));
  return new Set(
    [...descriptions].flatMap(([description, own]) => {
      if (description === undefined || description === record) return [];
      return (isOwnKind ? !setsFirstByte(own) : own.every(linesUp)) ? own : [];
    }),
  );
}
