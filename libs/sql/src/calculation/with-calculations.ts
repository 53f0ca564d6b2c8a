import {
  abridged,
  calculationOf,
  type Fact,
  type Formula,
  type NodeId,
  settle,
  type Statement,
} from '#model';
import { type SqlWork, withoutDates } from '#openlineage';
import { keyOf } from '../syntax.js';
import type { Written } from './formulas.js';
import { wholeTextOf } from './whole.js';

/** Adds how the event's SQL computes each output. `written` is null where the SQL cannot be split by field. */
export function withCalculations(
  statement: Statement,
  work: SqlWork,
  masked: string,
  written: readonly Written[] | null,
): Statement {
  const formulas = (written && byOutput(statement, work, written)) ?? asWhole(statement, masked);
  const facts = [...formulas].map(([subject, own]): Fact => {
    const value = calculationOf(
      own.map((one) => ({ ...one, expression: withoutDatedNames(one.expression) })),
    );
    return { subject, aspect: 'calculation', key: '', value };
  });
  return facts.length > 0 ? { ...statement, facts: settle([...statement.facts, ...facts]) } : statement;
}

/** A table may be named after its day, and dbt numbers its temporary ones. */
function withoutDatedNames(text: string): string {
  return withoutDates(text).replace(/(_(?:tmp|temp)_?)\d{4,}/gi, '$1<id>');
}

/** Gives null where it is not clear which output each statement fills. */
function byOutput(
  { outputs, nodes }: Statement,
  work: SqlWork,
  written: readonly Written[],
): Map<NodeId, readonly Formula[]> | null {
  // Beside a statement that writes, or with nothing to fill, a bare query is only a check.
  const writes = written.filter(({ target }) => target !== null);
  const counted = writes.length > 0 || outputs.length === 0 ? writes : written;
  const names = [...work.outputs, ...nodes].filter(({ id }) => outputs.includes(id));
  const found = new Map<NodeId, readonly Formula[]>();
  for (const { target, formulas } of counted) {
    const named = names.filter(({ name }) => target !== null && isSameTable(keyOf(name), target));
    const candidates = outputs.length === 1 && counted.length === 1 ? outputs : named.map(({ id }) => id);
    const [id] = candidates;
    if (id === undefined || found.has(id) || candidates.some((other) => other !== id)) return null;
    found.set(id, formulas);
  }
  return found;
}

const isSameTable = (a: string, b: string): boolean => `.${a}`.endsWith(`.${b}`) || `.${b}`.endsWith(`.${a}`);

/** Each output has its own copy of the text, so a job with very many keeps only the start of it. */
const MAX_CHARACTERS_IN_ALL = 1_000_000;

function asWhole({ subject, outputs }: Statement, masked: string): Map<NodeId, readonly Formula[]> {
  const most = Math.max(100, Math.floor(MAX_CHARACTERS_IN_ALL / (outputs.length + 1)));
  const expression = abridged(withoutDatedNames(wholeTextOf(masked)), most);
  if (expression === '') return new Map();
  const formulas: Formula[] = [{ kind: 'WHOLE', expression }];
  const subjects = outputs.length > 0 ? outputs : [subject];
  return new Map(subjects.map((id) => [id, formulas]));
}
