/** What the COBOL analysis is given and what it answers. It knows DD names and Db2 tables, never datasets. */

export interface CobolMember {
  /** Citations use it, and no other member has it. */
  readonly name: string;
  /** A program's member name in upper case, without folder or extension, if `name` is not that. */
  readonly calledAs?: string;
  readonly text: string;
}

export interface CobolLibrary {
  /** Each is found by its member name first, then by a PROGRAM-ID or ENTRY in it. */
  readonly programs: readonly CobolMember[];
  /** The copybook or DCLGEN that an upper-case name stands for in a member. Each summary asks for all that it depends on. */
  copybook(name: string, user: string): CobolMember | undefined;
  /** Which of several programs of one name a member calls. Without it, the first. */
  choose?(programs: readonly CobolMember[], caller: string): CobolMember | undefined;
}

export interface Citation {
  readonly member: string;
  /** From 1. */
  readonly line: number;
}

export interface LayoutField {
  /** Unique in its store: a name that would clash is qualified, as `AMOUNT OF TOTALS`. */
  readonly name: string;
  /** As `PIC S9(9)V99 COMP-3`, with ` OCCURS 12` where it repeats; for a column, its SQL type or nothing. */
  readonly type: string;
  /** In bytes from 0. A field that repeats gives its first occurrence. Both are 0 for a column. */
  readonly offset: number;
  readonly length: number;
  /** The tables that it lies in, outermost first. */
  readonly repeats?: readonly { readonly times: number; readonly stride: number }[];
  readonly at: Citation;
}

/** One reading of a store's records, by elementary fields. Fields overlap where the source redefines them. */
export interface Layout {
  readonly name: string;
  readonly length: number;
  readonly fields: readonly LayoutField[];
  readonly at: Citation;
}

/** `create` is a file opened for output, which is emptied even if nothing is then written. */
export type Operation = 'read' | 'write' | 'rewrite' | 'delete' | 'create';

export type OpenMode = 'input' | 'output' | 'i-o' | 'extend';

export interface StoreId {
  readonly kind: 'file' | 'table';
  /** A DD name without its prefixes (`UT-S-`), or a table as the SQL spells it, in upper case. */
  readonly name: string;
}

/** A file or table that reachable code opens or uses. One that is only opened for input has no operations. */
export interface Store extends StoreId {
  /** Empty for a table. */
  readonly opens: readonly { readonly mode: OpenMode; readonly at: Citation }[];
  readonly operations: readonly { readonly operation: Operation; readonly at: Citation }[];
  /** The layouts that give its fields their business names. They hold every field that a flow names. */
  readonly layouts: readonly Layout[];
  /** The fields that its flows name. */
  readonly used: readonly string[];
  /** The fields of the records that it writes, less the redefinitions that it never names. */
  readonly filled: readonly string[];
  /** How many ALTERNATE RECORD KEYs it has: the paths are on the DD name ending in 1, 2 and so on. */
  readonly alternateKeys: number;
}

/** `from` bears on `to`: by a field flow, by a condition or key, or in a way that could not be followed. */
export interface Feed {
  readonly from: StoreId;
  readonly to: StoreId;
  readonly at: Citation;
  /** Why the field flows of this pair may not be all there are. */
  readonly coarse?: string;
}

/** OpenLineage's subtypes. The first three are direct: the source supplies the value. */
export type FlowKind =
  'IDENTITY' | 'TRANSFORMATION' | 'AGGREGATION' | 'CONDITIONAL' | 'FILTER' | 'JOIN' | 'SORT' | 'GROUP_BY';

/** Bytes of a record, from 0. */
export interface Bytes {
  readonly offset: number;
  readonly length: number;
}

export interface FieldFlow {
  readonly from: StoreId;
  readonly fromField: string;
  readonly to: StoreId;
  /** Null where the source bears on which records are written, or on their order. */
  readonly toField: string | null;
  /** Given where only a part of the field is read, or written. */
  readonly fromBytes?: Bytes;
  readonly toBytes?: Bytes;
  readonly direct: boolean;
  readonly kind: FlowKind;
  /** The verbs on the way, as `READ, COMPUTE, MOVE, WRITE`. It never quotes a literal. */
  readonly rule: string;
  /** The statement that tells most: the last that computes or tests the value, else the last that moves it. */
  readonly at: Citation;
}

/** How a run computes a field or, with no field, when it writes a record. */
export interface ProgramFormula {
  readonly to: StoreId;
  readonly toField: string | null;
  readonly expression: string;
}

/** A target field whose value came, at least in part, through something that could not be followed. */
export interface CoarseField {
  readonly to: StoreId;
  /** Null for the whole record. */
  readonly toField: string | null;
  /** The stores that may have fed it. Empty if the value comes from outside all that is known. */
  readonly from: readonly StoreId[];
  readonly reason: string;
  readonly at: Citation;
}

export interface Unresolved {
  /** A `dynamic-call` is named by the item that holds the program's name. */
  readonly kind: 'program' | 'dynamic-call' | 'copybook';
  readonly name: string;
  readonly at: Citation;
}

/** Access to data that the analysis lists and does not follow. */
export interface ForeignAccess {
  readonly system: 'CICS' | 'IMS' | 'MQ';
  /** As `READ`, `GU` or `MQPUT`. */
  readonly command: string;
  /** The file, queue, segment or program, where the source names one. */
  readonly resource?: string;
  readonly at: Citation;
}

export interface Problem {
  readonly message: string;
  readonly at: Citation;
}

export interface MemberVerdict {
  readonly member: string;
  readonly understood: 'fully' | 'partly';
}

/** A program, run as the main program of a step, with all that it calls. */
export interface ProgramSummary {
  readonly program: string;
  readonly member: string;
  readonly stores: readonly Store[];
  readonly feeds: readonly Feed[];
  readonly flows: readonly FieldFlow[];
  readonly coarse: readonly CoarseField[];
  readonly formulas: readonly ProgramFormula[];
  /** The programs that it calls, at any depth, whose source was found. */
  readonly calls: readonly string[];
  readonly unresolved: readonly Unresolved[];
  readonly foreign: readonly ForeignAccess[];
  readonly problems: readonly Problem[];
  /** Every program member and copybook that was read. */
  readonly members: readonly MemberVerdict[];
}

/** One column of a query's result, with the columns that it is made from. */
export interface ResultColumn {
  readonly name?: string;
  readonly from: readonly { readonly table: string; readonly column: string }[];
  readonly kind: FlowKind;
}

/** One SQL statement of a script, such as the input of DSNTEP2 or DSNTIAUL. */
export interface SqlSummary {
  /** As `SELECT`, `INSERT` or `CREATE`. */
  readonly verb: string;
  /** From 1, in the text given. */
  readonly line: number;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** What a SELECT gives. A column of `*` stands for all of a table whose columns are not known. */
  readonly result: readonly ResultColumn[];
  /** Column to column. A null `toTable` is the result; a null `toColumn` is the rows as a whole. */
  readonly flows: readonly {
    readonly fromTable: string;
    readonly fromColumn: string;
    readonly toTable: string | null;
    readonly toColumn: string | null;
    readonly kind: FlowKind;
  }[];
  /** Why `flows` may not be all there are. */
  readonly coarse?: string;
}

/** Implemented by `analyseCobol(library)` in `index.ts`, beside `summariseSql(text): SqlSummary[]`. */
export interface CobolAnalysis {
  /** The members of this name, or else those with this PROGRAM-ID or ENTRY. */
  holdersOf(program: string): readonly CobolMember[];
  /** Of its first holder, unless one is given. Undefined if there is no such program. It never throws on bad source. */
  summarise(program: string, holder?: CobolMember): ProgramSummary | undefined;
  /** The records that a copybook describes by itself, for a dataset that no program gives a layout. */
  layoutsOf(copybook: string): Layout[];
}
