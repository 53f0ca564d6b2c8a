/** The formulas of each store that a run writes. */
import { byText, groupBy, sortedUnique, unique } from '#model';
import type { Instruction, Output } from '../code/instructions.js';
import type { Item } from '../data/items.js';
import type { Traced } from '../flow/run.js';
import type { Interval } from '../flow/spans.js';
import type { Step } from '../flow/steps.js';
import { Budget, LIMITS, OverBudget } from '../limits.js';
import type { LayoutField, ProgramFormula, Store } from '../summary.js';
import { Formulas, type Value } from './formulas.js';
import { digestOf, initialValueOf, wordsOf } from './wording.js';

/** A program that is too large to spell out gets a digest of its statements, so that a change in it still shows. */
export function formulasOf(
  stores: readonly Store[],
  traced: Traced | undefined,
  instructions: ReadonlySet<Instruction>,
): ProgramFormula[] {
  const written = stores.filter(({ operations }) => operations.some(({ operation }) => operation !== 'read'));
  try {
    const budget = new Budget(LIMITS.formulaWork);
    if (traced) return written.flatMap((store) => formulasOfStore(store, traced, budget));
  } catch (error) {
    if (!(error instanceof OverBudget || error instanceof RangeError)) throw error;
  }
  const expression = `statements with the digest ${digestOf(statementsIn(instructions))}`;
  return written.map(({ kind, name }) => ({ to: { kind, name }, toField: null, expression }));
}

function statementsIn(instructions: ReadonlySet<Instruction>): string {
  const ordered = [...instructions].sort((a, b) => byText(a.at.member, b.at.member) || a.at.line - b.at.line);
  return JSON.stringify(
    ordered.map(({ words, inputs, effect }) => [
      wordsOf(words),
      effect.op === 'branch' ? effect.test : null,
      inputs.map(({ place }) =>
        initialValueOf(place.storage, { start: place.offset, end: place.offset + place.length }),
      ),
    ]),
  );
}

function formulasOfStore(
  store: Store,
  { outputs, reaching, guards }: Traced,
  budget: Budget,
): ProgramFormula[] {
  const formulas = new Formulas(reaching, guards, budget);
  const own = outputs.filter(
    ({ output }) => output.store.kind === store.kind && output.store.name === store.name,
  );
  const records = own.filter(({ output }) => output.record).map(({ step }) => step);
  const values: { field: string; step: Step; value: Value }[] = own.flatMap(({ step, output: { column } }) =>
    column ? { field: column.name, step, value: columnValue(formulas, step) } : [],
  );
  const filled = new Set(store.filled);
  const fields = store.layouts.flatMap((layout) => layout.fields).filter(({ name }) => filled.delete(name));
  for (const step of records) {
    const held = fields.filter(({ offset }) => offset < (step.inputs[0]?.length ?? 0));
    for (const field of ofKindWritten(formulas, step, held))
      values.push({ field: field.name, step, value: formulas.valueOf(step, 0, bytesOf(field)) });
  }
  const to = { kind: store.kind, name: store.name };
  const ofFields = [...groupBy(values, ({ field }) => field)].map(([toField, all]) => {
    // Other kinds of record leave the field's bytes empty.
    const given = all.filter(({ value }) => value.text !== 'INITIALIZE');
    const same = given.length > 0 ? given : all;
    const differ =
      same.some(({ value }) => value.text !== same[0]?.value.text || value.uses.length > 0) &&
      same.length > 1;
    const ways = same.map(({ step, value }) =>
      differ ? formulas.when(value, formulas.conditionsOf(step)) : value,
    );
    return { to, toField, expression: formulas.inFull(ways) };
  });
  const picks = own.map(({ step, output }) => {
    const statement = output.record
      ? { text: step.instruction.verb, uses: [] }
      : statementText(formulas, step, output);
    return formulas.when(statement, formulas.conditionsOf(step));
  });
  // Spelling out one fetch can meet another.
  formulas.inFull(picks);
  for (const step of formulas.fetches) {
    const fetch = formulas.when(formulas.statementOf(step), formulas.conditionsOf(step));
    if (step.instruction.verb !== 'SQL' && fetch.text === wordsOf(step.instruction.words)) continue;
    formulas.inFull([fetch]);
    picks.push(fetch);
  }
  return picks.length > 0
    ? [...ofFields, { to, toField: null, expression: formulas.inFull(picks) }]
    : ofFields;
}

function statementText(formulas: Formulas, step: Step, { column }: Output): Value {
  return column ? { text: wordsOf(step.instruction.words), uses: [] } : formulas.statementOf(step);
}

/** The statement's own text is in the formula of the table's rows. */
function columnValue(formulas: Formulas, step: Step): Value {
  const { inputs, facts } = step.instruction;
  const values = inputs.map((_, input) => formulas.valueOf(step, input));
  const columns = facts.flatMap(({ store, column }) => (column ? `${store.name}.${column.name}` : []));
  const isCopy =
    inputs.length + facts.length === 1 && [...inputs, ...facts].every(({ kind }) => kind === 'IDENTITY');
  const operands = [...values.map(({ text }) => text), ...sortedUnique(columns)].join(', ');
  return {
    text: isCopy ? operands : `computed in SQL${operands && ` from ${operands}`}`,
    uses: values.flatMap(({ uses }) => uses),
  };
}

function bytesOf({ offset, length, repeats = [] }: LayoutField): Interval {
  return {
    start: offset,
    end: repeats.reduce((sum, { times, stride }) => sum + (times - 1) * stride, offset + length),
  };
}

const MOST_COPIES = 4;

/** Of fields that lie over the same bytes, a write fills those that were assigned by name on the way to it. */
function ofKindWritten(formulas: Formulas, write: Step, fields: readonly LayoutField[]): LayoutField[] {
  const names = new Set<string | undefined>();
  const note = (item: Item): void => {
    names.add(item.name);
    for (const child of item.children) if (child.entry.redefines === undefined) note(child);
  };
  const assignedByName = new Set<string | undefined>();
  let copies = [write];
  for (let distance = 0; distance <= MOST_COPIES; distance++) {
    const assignments = unique(
      copies.flatMap((step) => formulas.assignmentsTo(step, 0).map(({ assigned }) => assigned)),
    );
    for (const { instruction } of copies) if (instruction.inputs[0]) note(instruction.inputs[0].place.item);
    copies = assignments.filter(({ instruction: { effect, inputs } }) => {
      if (effect.op !== 'assign') return false;
      assignedByName.add(effect.target.item.name);
      const source = inputs[0]?.place.item;
      return effect.copies !== undefined && (source?.category === 'group' || source?.parent === undefined);
    });
  }
  const rankOf = ({ name }: LayoutField): number => {
    const bare = name.split(' ', 1).join();
    return assignedByName.has(bare) ? 2 : Number(names.has(bare));
  };
  const ranks = fields.map(rankOf);
  const best = new Uint8Array(fields.reduce((most, field) => Math.max(most, bytesOf(field).end), 0));
  for (const rank of [1, 2])
    for (const [index, { offset, length }] of fields.entries())
      if (ranks[index] === rank) best.fill(rank, offset, offset + length);
  return fields.filter(({ offset, length }, index) =>
    best.subarray(offset, offset + length).every((rank) => rank <= (ranks[index] ?? 0)),
  );
}
