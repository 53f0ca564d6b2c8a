/** The terms of an SQL expression or predicate. */
import type { FlowKind } from '../summary.js';
import { type Host, isQuery, type Name, type Phrase } from './phrases.js';
import { type Relation, type Term, through } from './relation.js';

export interface Names {
  column(name: Name): readonly Term[];
  host(host: Host): readonly Term[];
  query(phrase: Phrase): Relation;
}

const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));
export const AGGREGATES = words(
  'SUM COUNT COUNT_BIG AVG MIN MAX STDDEV VARIANCE MEDIAN LISTAGG XMLAGG ARRAY_AGG',
);
/** Keywords after which an operand comes. */
const CONNECTIVES = words(
  'AND OR NOT IN IS LIKE BETWEEN ESCAPE EXISTS ANY SOME ALL DISTINCT FROM FOR CONCAT BY PARTITION ORDER BOTH LEADING TRAILING',
);
const CONSTANTS = words(
  'NULL DEFAULT USER SESSION_USER CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP UNBOUNDED',
);

export function termsOf(phrase: Phrase, names: Names): Term[] {
  const terms: Term[] = [];
  /** For each open CASE, whether this is a part that chooses rather than one that is chosen. */
  const choosing: boolean[] = [];
  let operands = 0;
  let computes = false;
  let afterOperand = false;
  const add = (found: readonly Term[], kind: FlowKind = 'IDENTITY'): void => {
    for (const term of through(found, choosing.includes(true) ? 'CONDITIONAL' : kind)) terms.push(term);
    operands++;
    afterOperand = true;
  };

  for (let index = 0; index < phrase.length; index++) {
    const [part, next] = [phrase[index], phrase[index + 1]];
    if (!part) break;
    const { text } = part;
    if (part.kind === 'host') add(names.host(part), afterOperand ? 'CONDITIONAL' : 'IDENTITY');
    else if (part.kind === 'group')
      add(isQuery(part.parts) ? scalar(names.query(part.parts)) : termsOf(part.parts, names));
    else if (part.kind === 'constant') add([]);
    else if (text === 'AS') break;
    else if (part.kind !== 'name' || CONNECTIVES.has(text)) [computes, afterOperand] = [true, false];
    else if (['CASE', 'WHEN', 'THEN', 'ELSE', 'END'].includes(text)) {
      if (text !== 'CASE') choosing.pop();
      if (text !== 'END') choosing.push(text === 'CASE' || text === 'WHEN');
      [computes, afterOperand] = [true, text === 'END'];
    } else if (next?.kind === 'group') {
      // EXTRACT(YEAR FROM D) names a unit first.
      const found = termsOf(text === 'EXTRACT' ? next.parts.slice(1) : next.parts, names);
      add(found, text === 'OVER' ? 'CONDITIONAL' : AGGREGATES.has(text) ? 'AGGREGATION' : 'TRANSFORMATION');
      index++;
    } else if (text === 'CURRENT' || CONSTANTS.has(text) || next?.kind === 'constant') add([]);
    else if (next?.text === 'VALUE' && phrase[index + 2]?.text === 'FOR') {
      add([]);
      index += 3;
    }
    // A word straight after an operand is a unit or an ordering, as in `3 DAYS` and `A DESC`.
    else if (!afterOperand) add(names.column(part));
  }
  return computes && operands > 0 ? through(terms, 'TRANSFORMATION') : terms;
}

/** What picks a subquery's rows picks the value that it gives. */
function scalar({ columns, rows }: Relation): Term[] {
  const values = columns.flatMap(({ name, terms }) => (name === '*' ? [] : terms));
  return [...values, ...rows.map((term) => ({ ...term, kind: 'CONDITIONAL' as const }))];
}
