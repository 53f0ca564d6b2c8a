/** What statements are reduced to: a graph of a few kinds of instruction on ranges of bytes. */
import type { Item, Repeat, Storage } from '../data/items.js';
import type { DataFile } from '../data/scope.js';
import type { Citation, FlowKind, ForeignAccess, OpenMode, Operation, StoreId } from '../summary.js';
import type { Literal, Relation } from '../syntax/tree.js';
import type { Token } from '../text/lexer.js';

/** Bytes. With `repeats` they are those of some one element of a table, or of every element. */
export interface Span {
  readonly offset: number;
  readonly length: number;
  readonly repeats: readonly Repeat[];
}

export interface Place extends Span {
  readonly storage: Storage;
  readonly item: Item;
  /** How far constant subscripts put it from the item's first occurrence. */
  readonly displacement: number;
  /** Set by a reference modification: `start` and `length` are those that vary at run time. */
  readonly slice?: 'fixed' | 'start' | 'length';
}

export interface Input {
  readonly place: Place;
  readonly kind: FlowKind;
}

/** Something known of a store: a column's value or, with no column, whether it has a record to give. */
export interface Fact {
  readonly store: StoreId;
  readonly column?: { readonly name: string; readonly type: string };
  readonly kind: FlowKind;
}

export interface Doubt {
  readonly reason: string;
  readonly at: Citation;
  /** Any store that the run reads may be behind it, beyond those that are seen to reach it. */
  readonly anywhere?: boolean;
}

/** An operand is a literal, or the index of one of the branch's inputs. */
export type Test =
  | { readonly kind: 'and' | 'or' | 'not'; readonly parts: readonly Test[] }
  | {
      readonly kind: 'compare';
      readonly relation: Relation;
      readonly operands: readonly [Literal | number, Literal | number];
    }
  | { readonly kind: 'unknown' };

export interface Assignment {
  readonly op: 'assign';
  readonly target: Place;
  /** What was there before may remain. */
  readonly weak?: boolean;
  /** The first input is copied byte for byte. A `record` copy is the INTO or FROM of an I/O statement. */
  readonly copies?: 'bytes' | 'record';
  /** The bytes of a constant. */
  readonly text?: string;
  /** A record arrives from this store. */
  readonly reads?: StoreId;
  /** It adds a record to a sort, so what guards it picks records and not values. */
  readonly releases?: boolean;
  /** It happens only if the lookup before it finds a record or a row. */
  readonly ifFound?: boolean;
  readonly doubt?: Doubt;
}

export interface Output {
  readonly op: 'output';
  readonly store: StoreId;
  /** The first input is the record that is written. */
  readonly record?: boolean;
  /** Or else the inputs make this column, or with neither they pick the rows. */
  readonly column?: Fact['column'];
  readonly doubt?: Doubt;
}

export interface Call {
  readonly op: 'call';
  /** Undefined if the first input holds the name. */
  readonly program: string | undefined;
  readonly using: readonly (Place | undefined)[];
  readonly returning: Place | undefined;
  /** Where to go if the program's source is not there. */
  readonly blind: Instruction;
}

/** Stands before the assignments of a statement that may find nothing. Its inputs are the statement's statuses. */
export interface Lookup {
  readonly op: 'lookup';
  /** What each status then holds. */
  readonly found: readonly Literal[];
  readonly missing: readonly Literal[];
  /** Whether a program that does not test the outcome is taken to count on what the targets held before. */
  readonly keepsDefaults: boolean;
}

/** What is reported if a run can reach it. */
export type Event =
  | {
      readonly store: StoreId;
      readonly file?: DataFile;
      readonly operation?: Operation;
      readonly mode?: OpenMode;
      readonly into?: Place;
    }
  | { readonly foreign: ForeignAccess }
  /** Code that may do anything. */
  | { readonly gap: string }
  | { readonly problem: string };

export type Effect =
  | Assignment
  | Output
  | Call
  | Lookup
  /** Goes to the first of `next` if the test holds, else to the second. Without a test, to any. */
  | { readonly op: 'branch'; readonly test?: Test }
  | { readonly op: 'perform'; readonly first: Procedure; readonly last: Procedure }
  | { readonly op: 'goTo'; readonly target: Procedure }
  | { readonly op: 'event'; readonly event: Event }
  /** `end` closes a paragraph. `exit` is EXIT PROGRAM, which a main program passes over. */
  | { readonly op: 'skip' | 'end' | 'exit' | 'abend' }
  | { readonly op: 'return' | 'stop'; readonly paragraph?: string };

export interface Operands {
  readonly inputs?: readonly Input[];
  readonly facts?: readonly Fact[];
}

export interface Instruction<E extends Effect = Effect> {
  readonly effect: E;
  readonly inputs: readonly Input[];
  readonly facts: readonly Fact[];
  readonly next: Instruction[];
  readonly verb: string;
  /** Its statement or condition, as it is written. */
  readonly words: readonly Token[];
  readonly at: Citation;
}

/** A paragraph. */
export interface Procedure {
  readonly name: string | undefined;
  readonly section: string | undefined;
  readonly position: number;
  readonly start: Instruction;
  readonly end: Instruction;
}

export interface EntryPoint {
  readonly name: string;
  readonly start: Instruction;
  /** Where a call starts if the program may have been cancelled since the last. */
  readonly restart: () => Instruction;
  /** Whether the program cancels any other. */
  readonly cancels: boolean;
  readonly using: readonly Storage[];
  readonly returning?: Storage;
  /** Linkage records whose address is always that of one other place. */
  readonly aliases: ReadonlyMap<Storage, Place>;
}
