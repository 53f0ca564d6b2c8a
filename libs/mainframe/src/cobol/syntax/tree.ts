/** The syntax tree. It keeps what bears on where data goes, and nothing of how it looks. */
import type { Citation } from '../summary.js';
import type { Token } from '../text/lexer.js';

export interface Reference {
  readonly kind: 'reference';
  readonly name: string;
  /** Innermost first. */
  readonly qualifiers: readonly string[];
  readonly subscripts: readonly Expression[];
  readonly slice?: { readonly start: Expression; readonly length?: Expression };
  readonly at: Citation;
}

export interface Literal {
  readonly kind: 'literal';
  /** Undefined where the characters depend on the code page. */
  readonly text: string | undefined;
  /** `repeated` fills its target, as a figurative constant does. */
  readonly form: 'text' | 'number' | 'repeated';
}

export type Expression =
  | Reference
  | Literal
  /** Arithmetic, or an intrinsic function by its name. */
  | { readonly kind: 'computed'; readonly operator: string; readonly operands: readonly Expression[] }
  | { readonly kind: 'length' | 'address'; readonly of: Reference };

export type Relation = '=' | '<' | '>';

export interface Comparison {
  readonly subject: Expression;
  readonly relation: Relation;
  readonly negated: boolean;
}

export type Condition =
  | { readonly kind: 'and' | 'or' | 'not'; readonly parts: readonly Condition[] }
  | ({ readonly kind: 'compare'; readonly object: Expression } & Comparison)
  /** A class or sign test. */
  | { readonly kind: 'class'; readonly subject: Expression }
  /** A condition name, or else the object of the comparison before it: only the data division can tell. */
  | { readonly kind: 'bare'; readonly operand: Expression; readonly implied?: Comparison };

/** AT END, INVALID KEY, ON SIZE ERROR and their like, with their NOT forms. */
export interface Outcomes {
  readonly failure?: Block;
  readonly success?: Block;
}

export type Block = readonly Statement[];

export interface ProcedureName {
  readonly name: string;
  readonly section?: string;
}

export interface Range {
  readonly first: ProcedureName;
  readonly last?: ProcedureName;
}

export interface Loop {
  readonly until?: Condition;
  readonly times?: Expression;
  readonly varying?: { readonly counter: Reference; readonly from: Expression; readonly by?: Expression };
}

export interface Argument {
  readonly value?: Expression;
  readonly byReference: boolean;
}

export interface Arm {
  readonly when: Condition;
  readonly then: Block;
  /** The condition as it is written. */
  readonly words: readonly Token[];
  readonly at: Citation;
}

interface Actions {
  move: { from: Expression; to: readonly Reference[]; corresponding: boolean };
  /** Each target takes a value made from `from`, and from itself if it is `updated`. */
  compute: {
    from: readonly Expression[];
    to: readonly Reference[];
    updated: boolean;
    corresponding?: boolean;
  };
  initialize: {
    targets: readonly Reference[];
    replacing: readonly { category: string; by: Expression }[];
    withFiller: boolean;
    toValues: boolean;
  };
  string: {
    parts: readonly { value: Expression; delimiter?: Expression }[];
    into: Reference;
    pointer?: Reference;
  };
  unstring: {
    from: Expression;
    delimiters: readonly Expression[];
    into: readonly Reference[];
    counters: readonly Reference[];
    pointer?: Reference;
  };
  inspect: {
    subject: Expression;
    counters: readonly Reference[];
    operands: readonly Expression[];
    changes: boolean;
  };
  accept: { target: Reference; device: string };
  setCondition: { names: readonly Reference[]; truth: boolean };
  setAddress: { targets: readonly Expression[]; from: Expression };
  /** IF and EVALUATE: the first arm that holds, or else `otherwise`. */
  choose: { arms: readonly Arm[]; otherwise: Block };
  search: { table: Reference; varying?: Reference; arms: readonly Arm[]; atEnd: Block };
  /** `loops` is outermost first. */
  perform: { body: Range | Block; loops: readonly Loop[]; testAfter: boolean };
  goTo: { targets: readonly ProcedureName[]; dependingOn?: Reference };
  alter: { changes: readonly { paragraph: ProcedureName; target: ProcedureName }[] };
  leave: { what: 'run' | 'program' | 'subprogram' | 'sentence' | 'paragraph' | 'section' | 'loop' | 'cycle' };
  call: { program: Expression; using: readonly Argument[]; returning?: Reference };
  entry: { name: string; using: readonly Reference[] };
  open: { files: readonly { file: string; mode: string }[] };
  close: { files: readonly string[] };
  /** READ and RETURN. */
  read: { file: string; into?: Reference; key?: Reference; sequential: boolean };
  /** WRITE, REWRITE and RELEASE. */
  write: { record: Reference; from?: Expression };
  /** START and DELETE. */
  locate: { file: string; key?: Reference };
  sort: {
    subject: Reference;
    keys: readonly Reference[];
    input: Range | readonly string[];
    output: Range | readonly string[];
  };
  exec: { language: string; tokens: readonly Token[] };
  /** Its operands are parsed only if its lines are kept. */
  display: { tokens: readonly Token[] };
  /** One that moves no data, such as CONTINUE. */
  inert: object;
  /** One that is not followed. Whatever it names may be read or changed. */
  opaque: { names: readonly Reference[]; reason: string };
  /** Text that is missing or cannot be parsed. It may do anything. */
  unknown: { reason: string };
}

export type Action<K extends keyof Actions = keyof Actions> = {
  [Kind in K]: Readonly<{ kind: Kind } & Actions[Kind]> & Outcomes;
}[K] & {
  /** The statement as it is written, without the statements inside it. */
  readonly words?: readonly Token[];
};

export type Statement<K extends keyof Actions = keyof Actions> = Action<K> & {
  readonly verb: string;
  readonly at: Citation;
};

export interface Paragraph {
  /** Undefined for the sentences that come straight after a division's or section's header. */
  readonly name?: string;
  readonly section?: string;
  readonly sentences: Block[];
  readonly declarative: boolean;
  readonly at: Citation;
}

export interface ValueRange {
  readonly from: Literal;
  readonly to?: Literal;
}

export interface DataEntry {
  level: number;
  /** Undefined for FILLER. */
  name?: string;
  picture?: string;
  usage?: string;
  redefines?: string;
  renames?: { first: Reference; last?: Reference };
  occurs?: number;
  dependingOn?: Reference;
  indexes: string[];
  values: ValueRange[];
  falseValue?: Literal;
  signSeparate?: boolean;
  synchronized?: boolean;
  justified?: boolean;
  external?: boolean;
  global?: boolean;
  /** A copybook is missing, or an entry is unreadable, right after this one. */
  beforeGap?: boolean;
  at: Citation;
}

export type SectionName = 'FILE' | 'WORKING-STORAGE' | 'LOCAL-STORAGE' | 'LINKAGE';

export interface FileControl {
  name: string;
  assignment?: string;
  /** ACCESS IS RANDOM or DYNAMIC. */
  random: boolean;
  key?: Reference;
  alternateKeys: Reference[];
  status: Reference[];
  at: Citation;
}

export interface FileDescription {
  readonly name: string;
  readonly sort: boolean;
  readonly external: boolean;
  readonly lengthIn?: Reference;
  readonly entries: DataEntry[];
  readonly at: Citation;
}

export interface ProgramTree {
  readonly name: string;
  readonly parent?: ProgramTree;
  /** IS INITIAL: each call finds working storage fresh. */
  initial: boolean;
  readonly controls: FileControl[];
  readonly files: FileDescription[];
  /** The files of each SAME RECORD AREA clause. */
  readonly sharedAreas: string[][];
  /** Switches, classes and other names from SPECIAL-NAMES. */
  readonly specialNames: Set<string>;
  /** The device that each mnemonic name of SPECIAL-NAMES stands for. */
  readonly devices: Map<string, string>;
  readonly data: Record<Exclude<SectionName, 'FILE'>, DataEntry[]>;
  /** Every EXEC SQL, in the order of the text, since a declaration holds wherever it stands. */
  readonly sql: (readonly Token[])[];
  using: readonly Reference[];
  returning?: Reference;
  readonly paragraphs: Paragraph[];
  /** The sections of USE AFTER ERROR, with the files or open modes that each serves. */
  readonly handlers: { section: string; on: readonly string[] }[];
  readonly at: Citation;
}
