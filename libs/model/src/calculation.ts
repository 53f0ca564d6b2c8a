import type { Instant } from '#time';
import { byText } from './collections.js';
import { sha256 } from './digest.js';

/** How a job computes one field, what decides its rows, or all of its logic where that cannot be split by field. */
export interface Formula {
  readonly kind: 'FIELD' | 'FILTER' | 'WHOLE';
  /** `*` stands for every field that has no formula of its own. */
  readonly field?: string;
  /** From 1, where SQL fills the fields in their order without naming them. */
  readonly position?: number;
  readonly expression: string;
}

/** How one job computes one dataset. Always built by `calculationOf`, so that equal logic is an equal value. */
export interface Calculation {
  readonly formulas: readonly Formula[];
  /** Only a claim that comes from a run has it. */
  readonly step?: CalculationStep;
}

/** The place of a calculation among the statements of the execution that brought it in. */
interface CalculationStep {
  /** The id of the parent run, or else of the run. */
  readonly execution: string;
  readonly at: Instant;
  /** It took the place of another statement of the same execution. */
  readonly follows: boolean;
  /** The execution's other statements of the same instant, which have no period of their own. */
  readonly alongside: readonly (readonly Formula[])[];
}

const MAX_EXPRESSION_CHARACTERS = 50_000;

export function calculationOf(formulas: readonly Formula[]): Calculation {
  const placeOf = ({ kind, field = '', position = 0 }: Formula): string =>
    `${kind} ${String(position).padStart(6)} ${field}`;
  return {
    formulas: formulas
      .map((formula) => ({ ...formula, expression: abridged(formula.expression) }))
      .sort((a, b) => byText(placeOf(a), placeOf(b))),
  };
}

/** A text that is cut ends in a digest of the whole, so that a change beyond the cut is still a change. */
export function abridged(text: string, most = MAX_EXPRESSION_CHARACTERS): string {
  if (text.length <= most) return text;
  const digest = ` … (digest ${sha256(text).slice(0, 16)})`;
  return text.slice(0, most - digest.length).replace(/\p{Surrogate}$/u, '') + digest;
}
