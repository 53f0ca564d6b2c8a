/** Code for the statements that use files. */
import type { DataFile } from '../data/scope.js';
import type { OpenMode, Operation } from '../summary.js';
import type { Range, Reference, Statement } from '../syntax/tree.js';
import { type Code, type Emitter, inOrder, NOTHING, placeOf } from './emitter.js';
import type { Fact, Input, Lookup, Operands, Place } from './instructions.js';
import { moveTo } from './moves.js';

/** What these statements need of the program around them. */
export interface FileContext {
  /** Goes one way or the other by the statement's phrases, after `onSuccess` in the second case. */
  readonly outcomes: (operands: Operands, onSuccess?: Code) => Code;
  readonly perform: (range: Range) => Code;
  /** The USE procedures that an error on a file may run. */
  readonly handlers: (file: DataFile) => Code;
}

const KEYED_READ: Lookup = {
  op: 'lookup',
  found: [{ kind: 'literal', text: '00', form: 'text' }],
  missing: [{ kind: 'literal', text: '23', form: 'text' }],
  keepsDefaults: false,
};

const identity = (place: Place): Input => ({ place, kind: 'IDENTITY' });

function used(emit: Emitter, file: DataFile, operation: Operation): Code {
  return emit.event({ store: file.store, file, operation });
}

function status(emit: Emitter, file: DataFile, context: FileContext, operands: Operands = {}): Code {
  const items = (file.control?.status ?? []).map((reference) => file.scope.item(reference));
  return inOrder(
    items.map((item) => emit.assign(placeOf(item), operands)),
    context.handlers(file),
  );
}

function keyOf(emit: Emitter, file: DataFile, named?: Reference): Input[] {
  const item = named ? emit.scope.item(named) : file.control?.key && file.scope.item(file.control.key);
  return item ? [{ place: placeOf(item), kind: 'JOIN' }] : [];
}

export function open(emit: Emitter, { files }: Statement<'open'>, context: FileContext): Code {
  return inOrder(
    files.flatMap(({ file: name, mode }) => {
      const file = emit.scope.file(name, emit.at);
      const operation = mode === 'OUTPUT' ? 'create' : undefined;
      return [
        emit.event({ store: file.store, file, operation, mode: mode.toLowerCase() as OpenMode }),
        status(emit, file, context),
      ];
    }),
  );
}

export function close(emit: Emitter, { files }: Statement<'close'>, context: FileContext): Code {
  return inOrder(files.map((name) => status(emit, emit.scope.file(name, emit.at), context)));
}

export function read(emit: Emitter, statement: Statement<'read'>, context: FileContext): Code {
  const { into, sequential, failure, success } = statement;
  const file = emit.scope.file(statement.file, emit.at);
  const record = placeOf(file.record);
  const keyed = file.control?.random === true && !sequential;
  const hasPhrases = failure !== undefined || success !== undefined;
  const [statusName] = file.control?.status ?? [];
  const ifFound = keyed && !hasPhrases && statusName !== undefined;
  const delivered = into
    ? emit.assign(emit.place(into), {
        copies: 'record',
        ifFound,
        inputs: [identity(record), ...emit.selectors(into)],
      })
    : NOTHING;
  if (file.sorted)
    return inOrder(
      returned(emit, file),
      delivered,
      context.outcomes({ inputs: [{ place: placeOf(file.sorted.presence), kind: 'FILTER' }] }),
    );

  const key = keyed ? keyOf(emit, file, statement.key) : [];
  const found: Operands = {
    inputs: keyed ? key : [{ place: placeOf(file.position), kind: 'JOIN' }],
    facts: [presenceOf(file)],
  };
  const length = file.description?.lengthIn;
  const arrival = inOrder(
    ifFound
      ? emit.code(KEYED_READ, {
          inputs: [{ place: placeOf(file.scope.item(statusName)), kind: 'CONDITIONAL' }],
        })
      : NOTHING,
    emit.assign(record, { reads: file.store, ifFound, inputs: found.inputs }),
    // The file's own key is the other side of the join.
    key.length > 0
      ? emit.assign(record, {
          weak: true,
          ifFound,
          inputs: key.filter(({ place }) => place.storage === record.storage),
        })
      : NOTHING,
    length ? emit.assign(placeOf(file.scope.item(length))) : NOTHING,
    !keyed && file.control?.key ? relativeKey(emit, file, file.control.key) : NOTHING,
    delivered,
  );
  // After INVALID KEY a program goes on with what it had.
  const onlyIfFound = keyed && hasPhrases;
  return inOrder(
    emit.event({ store: file.store, file, operation: 'read', into: into && emit.place(into) }),
    status(emit, file, context, found),
    onlyIfFound ? context.outcomes(found, arrival) : [arrival, context.outcomes(found)],
  );
}

/** A sequential read of a relative file sets its key. */
function relativeKey(emit: Emitter, file: DataFile, key: Reference): Code {
  const item = file.scope.item(key);
  return item.storage === file.record.storage ? NOTHING : emit.assign(placeOf(item));
}

function presenceOf({ store }: DataFile): Fact {
  return { store, kind: 'FILTER' };
}

export function write(emit: Emitter, { record, from, verb }: Statement<'write'>, context: FileContext): Code {
  const place = emit.place(record);
  const filled = !from
    ? NOTHING
    : from.kind === 'reference'
      ? emit.assign(place, { copies: 'record', inputs: emit.inputs(from, 'IDENTITY') })
      : moveTo(emit, from, place);
  const known = emit.scope.fileOf(place.item);
  const files = known ? [known] : emit.scope.filesWithoutRecords();
  const [file] = files;
  if (!file || files.length > 1)
    return inOrder(
      emit.event({ gap: `The file of record ${record.name} is not known` }),
      context.outcomes({}),
    );
  if (file.sorted) return inOrder(filled, released(emit, file, place));
  return inOrder(
    filled,
    written(emit, file, place, verb === 'REWRITE' ? 'rewrite' : 'write'),
    status(emit, file, context),
    context.outcomes({}),
  );
}

function written(emit: Emitter, file: DataFile, record: Place, operation: Operation): Code {
  const relative = keyOf(emit, file).filter(
    ({ place }) => place.storage !== record.storage && file.control?.random,
  );
  return inOrder(
    used(emit, file, operation),
    emit.code({ op: 'output', store: file.store, record: true }, { inputs: [identity(record), ...relative] }),
  );
}

export function locate(emit: Emitter, statement: Statement<'locate'>, context: FileContext): Code {
  const file = emit.scope.file(statement.file, emit.at);
  const inputs = keyOf(emit, file, statement.key);
  const found = { inputs, facts: [presenceOf(file)] };
  if (statement.verb === 'START')
    return inOrder(
      used(emit, file, 'read'),
      emit.assign(placeOf(file.position), { inputs }),
      status(emit, file, context, found),
      context.outcomes(found),
    );
  const deleted = emit.code(
    { op: 'output', store: file.store },
    { inputs: inputs.map((input) => ({ ...input, kind: 'FILTER' })) },
  );
  return inOrder(
    used(emit, file, 'delete'),
    deleted,
    status(emit, file, context),
    context.outcomes({ inputs }),
  );
}

export function sort(
  emit: Emitter,
  { subject, keys, input, output }: Statement<'sort'>,
  context: FileContext,
): Code {
  const file =
    emit.scope.findFile(subject.name) ??
    (isEmpty(input) ? undefined : emit.scope.file(subject.name, emit.at));
  if (!file) return sortTable(emit, subject, keys);
  if (!file.sorted) return emit.event({ gap: `Sort file ${file.name} is not described` });
  const sortRecord = placeOf(file.record);
  const records = { ...sortRecord, storage: file.sorted.records };
  const keyInputs = keys.map((key): Input => ({
    place: { ...emit.place(key), storage: records.storage },
    kind: 'SORT',
  }));
  const using = (name: string): Code => {
    const source = emit.scope.file(name, emit.at);
    const record = placeOf(source.record);
    return inOrder(
      used(emit, source, 'read'),
      emit.assign(record, { reads: source.store }),
      emit.assign(sortRecord, { copies: 'bytes', inputs: [identity(record)] }),
      released(emit, file, sortRecord, [presenceOf(source)]),
    );
  };
  const giving = (name: string): Code => {
    const target = emit.scope.file(name, emit.at);
    const record = placeOf(target.record);
    return inOrder(
      returned(emit, file),
      emit.assign(record, { copies: 'bytes', inputs: [identity(sortRecord)] }),
      written(emit, target, record, 'write'),
    );
  };
  return inOrder(
    [emit.assign(records), emit.assign(placeOf(file.sorted.presence))],
    'first' in input ? context.perform(input) : input.map(using),
    emit.assign(records, { weak: true, inputs: keyInputs }),
    'first' in output ? context.perform(output) : output.map(giving),
  );
}

function isEmpty(side: Range | readonly string[]): boolean {
  return !('first' in side) && side.length === 0;
}

function sortTable(emit: Emitter, table: Reference, keys: readonly Reference[]): Code {
  return emit.assign(emit.place(table), {
    weak: true,
    inputs: keys.flatMap((key) => emit.inputs(key, 'SORT')),
  });
}

function released(emit: Emitter, { sorted }: DataFile, record: Place, facts: Fact[] = []): Code {
  if (!sorted) return NOTHING;
  const how = { weak: true, releases: true };
  return inOrder(
    emit.assign(
      { ...record, storage: sorted.records },
      { ...how, copies: 'bytes', inputs: [identity(record)] },
    ),
    emit.assign(placeOf(sorted.presence), { ...how, facts }),
  );
}

function returned(emit: Emitter, { sorted, record }: DataFile): Code {
  return sorted
    ? emit.assign(placeOf(record), {
        copies: 'bytes',
        inputs: [identity({ ...placeOf(record), storage: sorted.records })],
      })
    : NOTHING;
}

/** ACCEPT reads the SYSIN DD, unless it names a console or a device of its own. */
export function accept(emit: Emitter, { target, device }: Statement<'accept'>): Code {
  const place = emit.place(target);
  if (device !== 'SYSIN' && device !== 'SYSIPT')
    return emit.assign(place, { doubt: emit.doubt(`ACCEPT takes it from ${device}`) });
  const store = { kind: 'file', name: 'SYSIN' } as const;
  return inOrder(emit.event({ store, operation: 'read' }), emit.assign(place, { reads: store }));
}
