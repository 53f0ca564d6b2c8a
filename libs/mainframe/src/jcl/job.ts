import type { Card, Citation } from '../members/cards.js';
import type { Unfollowed } from '../report/notes.js';
import type { Operand } from './operands.js';

/** One DD statement, with its symbols replaced and its overrides merged. */
export interface Definition {
  /** `*`, `DATA` or `DUMMY`. */
  readonly positional: string | null;
  readonly keywords: ReadonlyMap<string, Operand>;
  readonly data: readonly Card[];
  /** The calling steps of the procedure that it was written in, from which its referbacks are read. */
  readonly scope: readonly string[];
  readonly at: Citation;
}

/** A DD name with its concatenation. In a call of a procedure, the name may be `step.dd`. */
export interface Dd {
  readonly name: string;
  readonly parts: readonly Definition[];
}

/** One side of an IF. */
export interface Branch {
  readonly id: number;
  readonly isElse: boolean;
}

export interface Step {
  /** Those that it stands in, the outermost first. */
  readonly branches: readonly Branch[];
  /** The names of the steps that called its procedure, then its own. */
  readonly path: readonly string[];
  /** Null where the step stands for a procedure that is missing. */
  readonly program: string | null;
  readonly parm: string;
  /** The tests that bypass it, as `(4,LT)` or `((4,LT),(0,NE,STEP1))`. */
  readonly cond?: string;
  readonly dds: readonly Dd[];
  /** It rests on a guess between procedures or INCLUDE groups of one name. */
  readonly guessed?: boolean;
  readonly at: Citation;
}

/** A job as JES would run it, with every procedure and INCLUDE in place. */
export interface Job {
  readonly name: string;
  readonly member: string;
  readonly steps: readonly Step[];
  /** Those of its JOBLIB. */
  readonly loadLibraries: readonly string[];
  /** What its JCL lacks or gets wrong. */
  readonly unfollowed?: Unfollowed[];
  readonly at: Citation;
}
