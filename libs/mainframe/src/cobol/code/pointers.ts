/** SET ADDRESS OF. A record that is only ever laid over one place is that place; all else is in doubt. */
import { getOrCreate, groupBy } from '#model';
import type { Storage } from '../data/items.js';
import type { Expression, Statement } from '../syntax/tree.js';
import { endOf } from '../flow/spans.js';
import { escape } from './calls.js';
import { type Code, type Emitter, inOrder } from './emitter.js';
import type { Instruction, Place } from './instructions.js';

interface Setting {
  readonly emit: Emitter;
  readonly record: Place;
  readonly from: Expression;
}

/** `SET POINTER TO ADDRESS OF ITEM` */
interface Taking {
  readonly emit: Emitter;
  readonly pointer: Place;
  readonly item: Place;
}

export class Pointers {
  private readonly takings: Taking[] = [];
  private readonly settings = new Map<Storage, Setting[]>();

  set(emit: Emitter, { targets, from }: Statement<'setAddress'>): Code {
    for (const target of targets) {
      if (target.kind === 'reference' && from.kind === 'address')
        this.takings.push({ emit, pointer: emit.place(target), item: emit.place(from.of) });
      if (target.kind !== 'address' || from.kind === 'literal') continue;
      const record = emit.place(target.of);
      getOrCreate(this.settings, record.storage, () => []).push({ emit, record, from });
    }
    return inOrder(
      targets.flatMap((target) => (target.kind === 'reference' ? [emit.assign(emit.place(target))] : [])),
    );
  }

  /** Call it once every statement has been seen. */
  resolve(starts: readonly Instruction[]): Map<Storage, Place> {
    this.resolveTakings(starts);
    const aliases = new Map<Storage, Place>();
    for (const [storage, settings] of this.settings) {
      const places = settings.map(({ emit, from }) =>
        from.kind === 'address' ? emit.place(from.of) : undefined,
      );
      const [first] = places;
      const isSame = (place?: Place): boolean =>
        place?.storage === first?.storage && place?.offset === first?.offset && place?.slice !== 'start';
      if (first && places.every(isSame) && !this.settings.has(first.storage)) aliases.set(storage, first);
      else
        for (const [nth, { emit, record }] of settings.entries())
          for (const place of [record, places[nth]]) if (place) escape(emit, place);
    }
    return aliases;
  }

  /** An address that is only compared, as a program does to see whether it was given a PARM, changes nothing. */
  private resolveTakings(starts: readonly Instruction[]): void {
    if (this.takings.length === 0) return;
    const passed = placesPassedOn(starts);
    for (const { emit, from } of [...this.settings.values()].flat())
      if (from.kind === 'reference') passed.push(emit.place(from));
    const byStorage = groupBy(passed, ({ storage }) => storage);
    for (const { emit, pointer, item } of this.takings) {
      const { storage } = pointer;
      const isShared =
        storage.section === 'LINKAGE' ||
        storage.section === 'FILE' ||
        storage.external !== undefined ||
        storage.doubt !== undefined ||
        storage.records.some(({ entry }) => entry.global) ||
        this.takings.some((other) => other.item.storage === storage);
      const isPassed = byStorage
        .get(storage)
        ?.some((place) => place.offset < endOf(pointer) && pointer.offset < endOf(place));
      if (isShared || isPassed) escape(emit, item);
    }
  }
}

/** The places whose values go anywhere but into a test. */
function placesPassedOn(starts: readonly Instruction[]): Place[] {
  const places: Place[] = [];
  const reached = new Set(starts);
  for (const { effect, inputs, next } of reached) {
    for (const following of next) reached.add(following);
    if (effect.op !== 'branch') places.push(...inputs.map(({ place }) => place));
    if (effect.op === 'call') places.push(...effect.using.filter((place) => place !== undefined));
    // What CICS, IMS or MQ may change, they may also read.
    if (effect.op === 'assign' && effect.doubt) places.push(effect.target);
  }
  return places;
}
