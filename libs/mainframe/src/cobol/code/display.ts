/** Code for DISPLAY, whose lines are data like any other where the step keeps them in a dataset. */
import { Cursor, Unreadable } from '../syntax/cursor.js';
import { atOperand, operand } from '../syntax/expressions.js';
import type { Statement } from '../syntax/tree.js';
import { type Code, type Emitter, inOrder, NOTHING } from './emitter.js';
import type { Input } from './instructions.js';

/** Compiler options stand before all else. */
const HEAD_CHARACTERS = 2000;
const OUTDD = /^.{0,12}\b(?:CBL|PROCESS)\s.{0,72}\bOUT(?:DD)?\(([\w@#$]{1,8})\)/im;

/** The DD that a member's DISPLAY writes unless it names a device. */
export function displayDdOf(text: string): string {
  return OUTDD.exec(text.slice(0, HEAD_CHARACTERS))?.[1]?.toUpperCase() ?? 'SYSOUT';
}

export function display(
  emit: Emitter,
  { tokens }: Statement<'display'>,
  dd: string,
  devices: ReadonlyMap<string, string>,
): Code {
  const upon = tokens.findIndex(({ text }) => text === 'UPON');
  const named = upon === -1 ? 'SYSOUT' : (tokens[upon + 1]?.text ?? '');
  const device = devices.get(named) ?? named;
  if (!/^SYS(?:OUT|LI?ST|PUNCH|PCH)$/.test(device)) return NOTHING;
  const store = { kind: 'file', name: device.startsWith('SYSP') ? 'SYSPUNCH' : dd } as const;
  const end = tokens.findIndex(({ text }) => text === 'UPON' || text === 'WITH' || text === 'NO');
  const inputs = shownBy(emit, new Cursor(end === -1 ? tokens : tokens.slice(0, end)));
  return inOrder(
    emit.event({ store, operation: 'write' }),
    emit.code({ op: 'output', store }),
    inputs.length > 0
      ? emit.code(
          { op: 'output', store, doubt: emit.doubt('The lines of DISPLAY have no fields') },
          { inputs },
        )
      : NOTHING,
  );
}

function shownBy(emit: Emitter, cursor: Cursor): Input[] {
  const inputs: Input[] = [];
  try {
    while (!cursor.done) {
      if (atOperand(cursor)) inputs.push(...emit.inputs(operand(cursor), 'TRANSFORMATION'));
      else cursor.next();
    }
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    emit.notes.problem(`DISPLAY cannot be read: ${error.message}`, emit.at);
  }
  return inputs;
}
