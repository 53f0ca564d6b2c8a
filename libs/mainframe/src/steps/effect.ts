import type { FlowKind } from '../cobol/summary.js';
import type { Citation } from '../members/cards.js';
import type { Unfollowed } from '../report/notes.js';

/** A dataset or table. Each is one object for the whole scan, and each filling of a temporary dataset is another. */
export interface Store {
  readonly kind: 'dataset' | 'table' | 'temporary';
  readonly name: string;
  /** A declared temporary table, whose rows no other step sees. */
  readonly isDeclared?: boolean;
}

export const isLasting = ({ kind, isDeclared }: Store): boolean => kind !== 'temporary' && !isDeclared;

/** Bytes of a record, from 0. An infinite length reaches the record's end. */
export interface Span {
  readonly offset: number;
  readonly length: number;
}

/** One of the kinds of record that a sort statement builds: a line of OUTFIL, or a clause of IFTHEN. */
export interface Variant {
  readonly of: Citation;
  readonly number: number;
}

export interface Field extends Span {
  readonly name: string;
  readonly type: string;
  readonly repeats?: readonly { readonly times: number; readonly stride: number }[];
  /** Where it is in the dataset only because that kind of record brought it. */
  readonly variant?: Variant;
  readonly at: Citation;
}

/** How one program reads a store's bytes: a list of fields for each kind of record. */
export type View = readonly (readonly Field[])[];

/** Bytes, and the field that a program knows them as. A column has only a name. */
export interface End extends Span {
  readonly field?: string;
  readonly view?: View;
}

/** A part of one store's records that bears on a part of another's. */
export interface Piece {
  readonly from: End;
  /** Null where it bears on which records there are, or on their order. */
  readonly to: End | null;
  /** `UNKNOWN` is a part of the target whose sources could not be followed. */
  readonly kind: FlowKind | 'UNKNOWN';
  /** Each byte keeps its place in the span. */
  readonly aligned: boolean;
  readonly variant?: Variant;
  readonly rule: string;
  readonly at: Citation;
}

/** A store as one step names it. */
export interface Use {
  readonly store: Store;
  readonly generation?: string;
  /** Its direction or its name is a guess. */
  readonly guessed: boolean;
  readonly at: Citation;
}

export interface Transfer {
  readonly from: Use;
  readonly to: Use;
  readonly pieces: readonly Piece[];
  readonly at: Citation;
}

/** What a step does to data. */
export interface Effect {
  readonly step: string;
  /** The programs that do the work, which may be others than the one that EXEC names. */
  readonly programs: string[];
  readonly reads: Use[];
  readonly writes: Use[];
  /** In the order that they happen. */
  readonly transfers: Transfer[];
  readonly views: StoreView[];
  readonly formulas: StepFormula[];
  readonly deletes: string[];
  readonly defines: string[];
  readonly unfollowed: Unfollowed[];
  /** What is taken as read for want of a program to follow, and may be changed in place. */
  readonly updatable: Use[];
  readonly at: Citation;
}

/** How a step computes a part of a store's records or, with none, what it does to them as a whole. */
interface StepFormula {
  readonly store: Store;
  readonly to: End | null;
  readonly expression: string;
}

export interface StoreView {
  readonly store: Store;
  readonly view: View;
  readonly role: ViewRole;
  /** Which of the view's fields a program's flows name, and which it writes. */
  readonly fields?: { readonly used: readonly string[]; readonly filled: readonly string[] };
}

/** A `hint`, such as a sort's symbols, names only the bytes that no program does. */
export type ViewRole = 'writer' | 'reader' | 'hint';

export const WHOLE: Span = { offset: 0, length: Infinity };

export const endOf = ({ offset, length }: Span): number => offset + length;

export function overlapOf(a: Span, b: Span): Span | null {
  const offset = Math.max(a.offset, b.offset);
  const length = Math.min(endOf(a), endOf(b)) - offset;
  return length > 0 ? { offset, length } : null;
}

export const shifted = ({ offset, length }: Span, by: number): Span => ({ offset: offset + by, length });

export const columnNamed = (field: string): End => ({ offset: 0, length: 0, field });

export function copyOf(rule: string, at: Citation): Piece {
  return { from: WHOLE, to: WHOLE, kind: 'IDENTITY', aligned: true, rule, at };
}

export function unfollowed(at: Citation, to: End = WHOLE): Piece {
  return { from: WHOLE, to, kind: 'UNKNOWN', aligned: false, rule: '', at };
}

export const isDirect = (kind: Piece['kind']): boolean =>
  kind === 'IDENTITY' || kind === 'TRANSFORMATION' || kind === 'AGGREGATION';
