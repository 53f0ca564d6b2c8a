import { groupBy } from '#model';
import { itemsOf, type Operand, operandNamed } from '../jcl/operands.js';
import type { Citation } from '../members/cards.js';
import {
  isDirect,
  overlapOf,
  type Piece,
  shifted,
  type Span,
  unfollowed,
  type Use,
  WHOLE,
} from '../steps/effect.js';
import type { StepRun } from '../steps/step-run.js';
import { spansIn } from './items.js';
import {
  cutTo,
  derived,
  doubted,
  inputShape,
  moved,
  type Part,
  partsIn,
  type Shape,
  shapersOf,
  without,
} from './record.js';
import { sortText, withFormula } from '../steps/card-formulas.js';
import { Reformatting, withReportLines } from './reformat.js';
import { type ControlStatement, controlStatementsOf } from './statements.js';
import type { SortSymbols } from './symbols.js';

/** The record descriptor word, which a sort counts and a COBOL program does not see. */
const RDW = 4;

const KNOWN =
  /^(SORT|MERGE|INCLUDE|OMIT|INREC|OUTREC|OUTFIL|SUM|OPTION|RECORD|JOINKEYS|JOIN|REFORMAT|ALTSEQ|DEBUG|END)$/;

export interface Request {
  /** Null where they are not in the source. */
  readonly statements: readonly ControlStatement[] | null;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  /** What ICETOOL's operator does, between the sort and OUTFIL. */
  readonly then?: (shape: Shape) => Shape;
  readonly at: Citation;
}

/** One run of DFSORT: select, INREC, sort, SUM, OUTREC and OUTFIL, in that order whatever the order of the statements. */
export class SortOperation {
  private readonly uses = new Map<string, Use[]>();
  private readonly statements: readonly ControlStatement[];
  private format: string | null = null;

  constructor(
    private readonly run: StepRun,
    private readonly symbols: SortSymbols,
    private readonly request: Request,
  ) {
    this.statements = request.statements ?? [];
  }

  perform(): void {
    const { run, statements } = this;
    const joins = statements.some(({ verb }) => verb === 'JOINKEYS');
    const subtasks = [...run.dds.keys()].filter((dd) => joins && /F[12]CNTL$/.test(dd));
    const ofSubtasks = subtasks.flatMap((dd) =>
      controlStatementsOf(run.cards(dd) ?? []).map((one) => ({ ...one, verb: `${dd} ${one.verb}` })),
    );
    const text = sortText([...statements, ...ofSubtasks], run.cards('SYMNAMES') ?? []);
    withFormula(run, text, () => this.follow());
  }

  private follow(): void {
    const { run, request, statements } = this;
    const joins = statements.filter(({ verb }) => verb === 'JOINKEYS');
    const input = joins.length > 0 ? this.joined(joins) : request.inputs.flatMap((dd) => this.opened(dd));
    const type = operandNamed(this.operandsOf('RECORD'), 'TYPE')?.text;
    this.format ??=
      type ?? request.outputs.map((dd) => run.formatOf(dd)).find((format) => format !== null) ?? null;

    const sorted = this.processed(input, statements);
    const shape = request.then?.(sorted) ?? sorted;
    // What SUM drops is written as it stood before SUM and OUTREC.
    if (this.operandsOf('SUM').some(({ word }) => word === 'XSUM')) {
      const earlier = statements.filter(({ verb }) => verb !== 'SUM' && verb !== 'OUTREC');
      this.deliver(this.processed(input, earlier), 'SORTXSUM', [], request.at);
    }
    const outfils = statements.filter(({ verb }) => verb === 'OUTFIL');
    const taken = outfils.flatMap(({ operands }) => namesOf(operands, request.outputs));
    const selections = outfils.flatMap(({ operands }) =>
      operands.filter(({ key }) => key === 'INCLUDE' || key === 'OMIT'),
    );
    for (const dd of request.outputs.filter((name) => !taken.includes(name))) {
      if (outfils.length === 0) run.requires(dd, request.at);
      this.deliver(shape, dd, [], request.at);
    }
    for (const { operands, at } of outfils) {
      // SAVE takes the records that no other OUTFIL does.
      const own = operands.some(({ word }) => word === 'SAVE')
        ? selections
        : operands.filter((one) => selections.includes(one));
      const selected = [...shape, ...derived(shape, spansIn(own, this.symbols), null, 'FILTER', at)];
      const detail = new Reformatting(this.symbols, run.notes, at).apply(selected, operands);
      const whole = withReportLines(detail, selected, operands, this.symbols, at);
      for (const dd of namesOf(operands, request.outputs)) {
        run.requires(dd, at);
        this.deliver(whole, dd, operands, at);
      }
    }
  }

  private operandsOf(verb: string): readonly Operand[] {
    return this.statements.find((statement) => statement.verb === verb)?.operands ?? [];
  }

  private opened(dd: string): Shape {
    const { run, request } = this;
    run.requires(dd, request.at);
    this.uses.set(dd, run.read(dd));
    this.format ??= run.formatOf(dd);
    return inputShape(dd, request.at);
  }

  private processed(input: Shape, statements: readonly ControlStatement[] | null): Shape {
    const { symbols, run } = this;
    if (statements === null || this.request.statements === null) return doubted(input, this.request.at);
    let shape = input;
    const each = (verbs: RegExp, change: (statement: ControlStatement) => Shape): void => {
      const statement = statements.find(({ verb }) => verbs.test(verb));
      if (statement) shape = change(statement);
    };
    const shapedBy = ({ operands, at }: ControlStatement, kind: Piece['kind']): Shape => [
      ...shape,
      ...derived(
        shape,
        spansIn(
          operands.filter(({ key }) => key === 'COND' || key === 'FIELDS'),
          symbols,
        ),
        null,
        kind,
        at,
      ),
    ];
    const reformatted = ({ operands, at }: ControlStatement): Shape =>
      new Reformatting(symbols, run.notes, at).apply(shape, operands);
    const sums = statements.some(({ verb }) => verb === 'SUM');
    each(/^(INCLUDE|OMIT)$/, (statement) => shapedBy(statement, 'FILTER'));
    each(/^INREC$/, reformatted);
    each(/^(SORT|MERGE)$/, (statement) => shapedBy(statement, sums ? 'GROUP_BY' : 'SORT'));
    each(/^SUM$/, ({ operands, at }) =>
      spansIn(operands, symbols).reduce<Shape>(
        (summed, span) => [
          ...without(summed, span),
          ...partsIn(summed, span).map((part): Part =>
            isDirect(part.kind) ? { ...part, kind: 'AGGREGATION', at } : part,
          ),
        ],
        shape,
      ),
    );
    each(/^OUTREC$/, reformatted);
    for (const { verb, at } of statements.filter((statement) => !KNOWN.test(statement.verb))) {
      run.notes.problem(
        verb === 'MODS' ? 'a sort exit may change the records' : 'this sort statement is not understood',
        at,
      );
      shape = [...shape, ...doubted(shape, at)];
    }
    return shape;
  }

  /** The record that REFORMAT makes of the two files, or the one file's that an unpaired join keeps. */
  private joined(joins: readonly ControlStatement[]): Shape {
    const { run, symbols } = this;
    const sides = new Map<string, Shape>();
    const keys: Part[] = [];
    for (const { operands, at } of joins) {
      const named = operandNamed(operands, 'F1', 'F2');
      const side = named?.key ?? operandNamed(operands, 'FILE', 'FILES')?.text ?? 'F1';
      const cards = run.cards(`${operandNamed(operands, 'TASKID')?.text ?? 'JN'}F${side.slice(1)}CNTL`);
      const file = this.opened(named?.text ?? `SORTJN${side}`);
      const selection = spansIn(
        operands.filter(({ key }) => key === 'INCLUDE' || key === 'OMIT'),
        symbols,
      );
      const shape = this.processed(
        [...file, ...derived(file, selection, null, 'FILTER', at)],
        cards && controlStatementsOf(cards),
      );
      sides.set(side, shape);
      keys.push(
        ...shapersOf(shape),
        ...derived(shape, spansIn(itemsOf(operandNamed(operands, 'FIELDS')), symbols), null, 'JOIN', at),
      );
    }
    const reformat = this.statements.find(({ verb }) => verb === 'REFORMAT');
    if (!reformat) {
      const kept = this.operandsOf('JOIN').flatMap(({ word }) => sides.get(word) ?? []);
      return [...keys, ...(kept.length > 0 ? kept : [...sides.values()].flat())];
    }
    const items = symbols.expand(itemsOf(operandNamed(reformat.operands, 'FIELDS')));
    const parts: Part[] = [];
    let [side, offset, isVariable] = ['F1', 0, false];
    for (let index = 0; index < items.length; index++) {
      const [, named, position = ''] = /^(?:(F[12]):)?(.*)$/s.exec(items[index]?.word ?? '') ?? [];
      side = named ?? side;
      if (position === '?') offset++;
      if (!/^\d+$/.test(position)) continue;
      const length = /^\d+$/.test(items[index + 1]?.word ?? '') ? Number(items[++index]?.word) : Infinity;
      parts.push(
        ...moved(sides.get(side) ?? [], { offset: Number(position) - 1, length }, offset, reformat.at),
      );
      isVariable ||= length === Infinity;
      if (length !== Infinity) offset += length;
    }
    this.format = isVariable ? 'V' : 'F';
    return [...keys, ...parts];
  }

  private deliver(shape: Shape, dd: string, options: readonly Operand[], at: Citation): void {
    const { run } = this;
    const converts = options.find(({ word }) => /^(VTOF|CONVERT|FTOV)$/.test(word))?.word;
    const format = converts === undefined ? this.format : converts === 'FTOV' ? 'V' : 'F';
    run.inheritFormat(dd, format);
    const targets = run.write(dd);
    const partsOf = groupBy(cutTo(shape, run.recordLengthOf(dd)), (part) => part.dd);
    for (const [input, sources] of this.uses) {
      const own =
        run.formatOf(input) ?? (converts === undefined ? this.format : converts === 'FTOV' ? 'F' : 'V');
      // FTOV adds the descriptor after the record is built.
      const [inShift, outShift] = [
        own?.startsWith('V') ? RDW : 0,
        format?.startsWith('V') && converts !== 'FTOV' ? RDW : 0,
      ];
      const parts = partsOf.get(input) ?? [];
      const pieces =
        own === null && mayHoldDescriptor(parts)
          ? [unfollowed(at)]
          : parts.flatMap((part) => inData(part, inShift, outShift));
      if (own === null && mayHoldDescriptor(parts))
        run.notes.problem('no RECFM tells whether positions 1 to 4 are a record descriptor', at);
      run.transfer(sources, targets, pieces, at);
      const fields = this.symbols.fields
        .map((field) => ({ ...field, offset: field.offset - inShift }))
        .filter(({ offset }) => offset >= 0);
      if (
        fields.length > 0 &&
        this.request.inputs.includes(input) &&
        !this.statements.some(({ verb }) => verb === 'INREC' || verb === 'JOINKEYS')
      )
        for (const { store } of sources) run.effect.views.push({ store, view: [fields], role: 'hint' });
    }
  }
}

/** The DD names of an OUTFIL statement. */
function namesOf(operands: readonly Operand[], standard: readonly string[]): string[] {
  const names = [
    ...itemsOf(operandNamed(operands, 'FNAMES')).map(({ text }) => text),
    ...itemsOf(operandNamed(operands, 'FILES')).map(({ text }) =>
      text === 'OUT' ? 'SORTOUT' : `SORTOF${text}`,
    ),
  ];
  return names.length > 0 ? names : standard.slice(0, 1);
}

/** A variable record is always built from `1,4` first. */
const mayHoldDescriptor = (parts: readonly Part[]): boolean =>
  parts.some(
    ({ from, to, aligned }) => aligned && from.offset === 0 && from.length === RDW && to?.offset === 0,
  );

/** The piece with its offsets counted from the first byte of data. */
function inData({ dd, ...piece }: Part, inShift: number, outShift: number): Piece[] {
  const data = (span: Span, shift: number): Span | null => overlapOf(shifted(span, -shift), WHOLE);
  if (piece.kind === 'UNKNOWN') {
    const to = data(piece.to ?? WHOLE, outShift);
    return to ? [{ ...piece, to }] : [];
  }
  const skipped =
    piece.aligned && piece.to ? Math.max(0, inShift - piece.from.offset, outShift - piece.to.offset) : 0;
  const cut = ({ offset, length }: Span): Span => ({ offset: offset + skipped, length: length - skipped });
  const [from, to] = [data(cut(piece.from), inShift), piece.to && data(cut(piece.to), outShift)];
  return from && (to || !piece.to) ? [{ ...piece, from, to }] : [];
}
