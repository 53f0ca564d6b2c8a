import { parseOperands } from '../jcl/operands.js';
import type { Card } from '../members/cards.js';
import { type Command, commandsOf, textOf, valuesOf } from '../steps/commands.js';
import { withFormula } from '../steps/card-formulas.js';
import { guessFromDisposition } from '../steps/disposition.js';
import type { StepRun } from '../steps/step-run.js';
import { spansIn } from './items.js';
import { SortOperation } from './operation.js';
import { derived, doubted, type Shape } from './record.js';
import { symbolsOf } from './sort-step.js';
import { controlStatementsOf } from './statements.js';
import { SortSymbols } from './symbols.js';

/** These leave each byte where it was. SPLICE takes it from one record of a key or another. */
const KEEPS_PLACES = /^(COPY|SORT|MERGE|SELECT|SPLICE|SUBSET|DATASORT)$/;
const REPORTS = /^(DISPLAY|OCCURS?|COUNT|STATS|RANGE|UNIQUE|VERIFY|RESIZE)$/;

/** ICETOOL and Synctool: a series of operators, each a run of the sort. */
export function runIcetool(run: StepRun): void {
  const cards = run.cards('TOOLIN');
  const symbols = symbolsOf(run);
  let isWhole = cards !== null;
  for (const command of commandsOf(
    (cards ?? []).filter(({ text }) => !text.startsWith('*')).map(withoutRemark),
  )) {
    if (KEEPS_PLACES.test(command.verb) || REPORTS.test(command.verb))
      isWhole = perform(run, symbols, command) && isWhole;
    else if (!/^(MODE|DEFAULTS)$/.test(command.verb)) {
      run.notes.problem('this ICETOOL operator is not understood', command.at);
      isWhole = false;
    }
  }
  if (!isWhole) guessFromDisposition(run);
}

/** Anything may follow the dash that continues a statement. */
const withoutRemark = (card: Card): Card => ({
  ...card,
  text: card.text.replace(/^((?:'[^']*'|[^'])*?[ )]-) .*/, '$1'),
});

/** False if its control statements are not in the source. */
function perform(run: StepRun, known: SortSymbols | null, { verb, terms, at }: Command): boolean {
  const symbols = known ?? new SortSymbols([]);
  const [using] = valuesOf(terms, 'USING');
  const cards = using === undefined ? [] : run.cards(`${using}CNTL`);
  if (using !== undefined) run.requires(`${using}CNTL`, at);
  const all = (...words: string[]): string[] =>
    terms.filter(({ word }) => words.includes(word)).flatMap(({ list }) => list.map(textOf));
  const then = (shape: Shape): Shape => {
    if (REPORTS.test(verb) || !known) return doubted(shape, at);
    const keys = spansIn(parseOperands(all('ON').join()), symbols);
    return [...shape, ...derived(shape, keys, null, verb === 'SPLICE' ? 'JOIN' : 'FILTER', at)];
  };
  const operation = new SortOperation(run, symbols, {
    statements: cards && controlStatementsOf(cards),
    inputs: all('FROM'),
    outputs: all('TO', 'DISCARD', 'LIST', 'WRITE'),
    then,
    at,
  });
  const told = terms
    .filter(({ word }) => !/^(FROM|TO|USING|LIST|TITLE|HEADER)$/.test(word))
    .map(({ word, list }) => (list.length > 0 ? `${word}(${list.map(textOf).join()})` : word));
  withFormula(run, [verb, ...told].join(' '), () => operation.perform());
  return cards !== null;
}
