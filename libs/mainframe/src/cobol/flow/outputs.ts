/** From each WRITE, INSERT and the like, back to what bears on each field that it writes. */
import type { Assignment, Fact, Input, Output, Place } from '../code/instructions.js';
import { followedBy, isDirect, isOnRows } from '../kinds.js';
import { type Budget, LIMITS } from '../limits.js';
import type { Citation, FlowKind, StoreId } from '../summary.js';
import {
  type FieldId,
  fieldAt,
  isRaw,
  type Origin,
  type Piece,
  pieceAt,
  shifted,
  undeclared,
  withVerb,
} from './pieces.js';
import type { Reaching } from './lookups.js';
import { borrowedAmong } from './record-kinds.js';
import { type Interval, ONCE } from './spans.js';
import type { Step } from './steps.js';
import type { Tracer } from './trace.js';
import {
  better,
  fieldsIn,
  isOpaque,
  renames,
  sourcesIn,
  type View,
  viewThrough,
  viewWithin,
} from './views.js';

/** With neither field nor column, the origin bears on the store's records as a whole. */
export interface Finding {
  readonly origin: Origin;
  readonly store: StoreId;
  readonly field?: FieldId;
  readonly column?: Fact['column'];
  readonly kind: FlowKind;
  readonly rule: string;
  readonly at: Citation;
}

export interface Findings {
  found(finding: Finding): void;
  /** A layout in which a store is written. */
  viewed(store: StoreId, view: View): void;
}

/** Some bytes of the record, as they are on their way to it: in the first input of `step`. */
interface Stage extends Interval {
  readonly step: Step;
  /** The byte of the record that the input's first byte becomes. */
  readonly position: number;
  readonly view: View;
  /** How many copies lie between here and the output. */
  readonly distance: number;
  /** Takes a piece, placed from the input's first byte, the rest of the way. `view` names where it lands. */
  readonly forward: (piece: Piece, view: View) => void;
}

/** A field that some bytes land in, and all its bytes in the record. */
interface Landing {
  readonly field: FieldId;
  readonly place: Interval;
}

const MOST_BUFFERS = 20;
/** A buffer may be shorter than its record by a carriage control character or a length. */
const CONTROL_BYTES = 4;

export function traceOutput(
  step: Step,
  output: Output,
  tracer: Tracer,
  findings: Findings,
  budget: Budget,
): void {
  new OutputTracer(step, output, tracer, findings, budget).start();
}

function describes(view: View, bytes: Interval): boolean {
  const fields = fieldsIn(view, bytes);
  return fields.some(({ item }) => item.name) && !fields.some((field) => isOpaque(view, field));
}

class OutputTracer {
  private readonly visited = new Set<string>();
  private last: { view: View; bytes: Interval; landings: readonly Landing[] } | undefined;

  constructor(
    private readonly step: Step,
    private readonly output: Output,
    private readonly tracer: Tracer,
    private readonly findings: Findings,
    private readonly budget: Budget,
  ) {}

  start(): void {
    const { step, output, tracer } = this;
    const { record, column, doubt } = output;
    const { inputs, verb, at } = step.instruction;
    if (!column && !doubt) tracer.onBranches(tracer.guards.of(step), (piece) => this.onRows(piece));
    if (doubt) this.report(tracer.origins.ofDoubt(doubt), { kind: 'TRANSFORMATION', rule: verb, at });
    tracer.onOperands(step, record ? 1 : 0, (piece) => {
      const origin = piece.source as Origin;
      if (doubt) this.report(tracer.origins.ofDoubt(doubt, origin.store), piece);
      else if (column) this.report(origin, piece, { column });
      else this.onRows(piece);
    });
    if (!record) return;
    const { place } = inputs[0] as Input;
    this.follow({
      step,
      position: 0,
      start: 0,
      end: place.length,
      view: viewThrough(place, 0, place.length),
      distance: 0,
      forward: (piece, view) =>
        this.arrive(pieceAt(piece, piece.source, piece.kind, withVerb(piece.rule, verb), piece.at), view),
    });
  }

  private onRows(piece: Piece): void {
    this.report(piece.source as Origin, {
      kind: followedBy(piece.kind, 'FILTER'),
      rule: piece.rule,
      at: piece.at,
    });
  }

  private report(
    origin: Origin,
    { kind, rule, at }: Pick<Piece, 'kind' | 'rule' | 'at'>,
    to?: Pick<Finding, 'field' | 'column'>,
  ): void {
    this.budget.spend(2);
    const isOnField = !isOnRows(kind);
    const field = isOnField ? to?.field : undefined;
    const column = isOnField ? to?.column : undefined;
    this.findings.found({ origin, store: this.output.store, field, column, kind, rule, at });
  }

  private follow(stage: Stage): void {
    const { step, position, view } = stage;
    const place = step.inputs[0] as Place;
    const window = {
      offset: place.offset + stage.start - position,
      length: stage.end - stage.start,
      repeats: place.repeats,
    };
    const arrive = (named: View) => (piece: Piece) =>
      stage.forward(shifted(piece, stage.start - position), named);
    this.tracer.onDoubt(step, { ...place, length: window.length }, arrive(view));
    const assignments = this.tracer.reaching.of(step, 0);
    const borrowed =
      place.item === view.record ? borrowedAmong(assignments, view.record, place.offset) : undefined;
    for (const reaching of assignments) {
      const bytes = this.bytesOf(reaching, stage);
      if (bytes && bytes.start >= bytes.end) continue;
      const keepsNames = !bytes || (borrowed?.has(reaching) === true && describes(view, bytes));
      const named = keepsNames ? view : this.namedBy(reaching.assigned, bytes, stage);
      if (bytes && this.passesThrough(reaching.assigned, bytes, named, stage)) continue;
      this.findings.viewed(this.output.store, named);
      this.tracer.onReaching(reaching, this.step, window, arrive(named));
    }
  }

  /** The bytes of the record that an assignment gives, unless they come from some element of a table. */
  private bytesOf({ start, end }: Reaching, stage: Stage): Interval | undefined {
    const { offset, repeats } = stage.step.inputs[0] as Place;
    const shift = stage.position - offset;
    return repeats.length > 0
      ? undefined
      : { start: Math.max(stage.start, start + shift), end: Math.min(stage.end, end + shift) };
  }

  /** Goes on behind a copy, as long as the record has no names worth keeping. */
  private passesThrough(copy: Step, bytes: Interval, named: View, stage: Stage): boolean {
    const {
      effect,
      inputs: [source],
      at,
    } = copy.instruction;
    const { copies } = effect as Assignment;
    const target = copy.target as Place;
    if (!copies || source?.kind !== 'IDENTITY' || target.repeats.length > 0 || stage.distance > MOST_BUFFERS)
      return false;
    const { place } = source;
    const isFrom = copies === 'record' && at === this.step.instruction.at;
    const isRecord =
      place.item.category === 'group' || place.length >= stage.view.recordLength - CONTROL_BYTES;
    if (!isFrom && (!isRecord || !isOpaque(named, bytes) || this.keepsName(copy, named))) return false;

    const position = stage.position + target.offset - (stage.step.inputs[0] as Place).offset;

    const moved = { start: bytes.start, end: Math.min(bytes.end, position + place.length) };
    const view = better(named, viewThrough(place, position, stage.view.recordLength), moved, isFrom);
    if (view === named && !isOpaque(named, bytes)) return false;
    const key = `${copy.id} ${position} ${bytes.start} ${bytes.end}`;
    if (this.visited.size === this.visited.add(key).size) return true;
    // What picks among whole records picks which records are written.
    this.tracer.onBranches(this.tracer.guards.of(copy, this.step), (piece) => this.onRows(piece));
    this.tracer.onOperands(copy, 1, (piece) => this.onRows(piece));
    if (moved.start >= moved.end) return true;
    this.findings.viewed(this.output.store, view);
    const forward = (piece: Piece, landing: View): void =>
      this.tracer.copy(piece, copy, (copied) =>
        stage.forward(shifted(copied, position - target.offset - stage.position), landing),
      );
    this.follow({
      start: moved.start,
      end: moved.end,
      step: copy,
      position,
      view,
      distance: stage.distance + 1,
      forward,
    });
    return true;
  }

  /** A field of a report line or a reject keeps its name when it is given an input record, or a part of any record. */
  private keepsName(copy: Step, { record, recordLength }: View): boolean {
    const [source, target] = [copy.inputs[0], copy.target] as [Place, Place];
    if (target.item.size >= recordLength - CONTROL_BYTES) return false;
    if (source.item.parent) return true;
    const isInput = this.tracer.reaching
      .of(copy, 0)
      .some(({ assigned }) => assigned.instruction.verb === 'READ');
    return isInput && record.storage.section !== 'FILE';
  }

  /** The name by which the program assigns bytes of the record is their name. */
  private namedBy(assigned: Step, bytes: Interval, { step, position, view }: Stage): View {
    const { target: declared } = assigned.instruction.effect as Assignment;
    const start = position + (assigned.target as Place).offset - (step.inputs[0] as Place).offset;
    const named = viewWithin(view, declared, start, start - declared.offset);
    return renames(view, named, bytes) ? named : view;
  }

  /** A piece, placed in the record, is cut up among the fields there. */
  private arrive(piece: Piece, view: View): void {
    if (isOnRows(piece.kind)) {
      for (const origin of this.tracer.origins.in(piece.source, piece.length)) this.report(origin, piece);
      return;
    }
    const { source, length, kind, rule, at } = piece;
    const times = piece.repeats[0]?.times ?? 1;
    const stride = piece.repeats[0]?.stride ?? 0;
    for (let nth = 0; nth < Math.min(times, LIMITS.elements); nth++) {
      const start = piece.offset + nth * stride;
      const bytes = { start, end: start + piece.length };
      const landings = this.landingsAt(view, bytes);
      this.budget.spend(landings.length);
      const one = { offset: start, length, repeats: ONCE, source, kind, rule, at };
      for (const { field, place } of landings) this.arriveIn(field, place, one);
      if (times === 1 || landings.every(({ field }) => field.item.repeats.length > 0)) break;
    }
  }

  /** Pieces for the same bytes come in runs, so the last answer is kept. */
  private landingsAt(view: View, bytes: Interval): readonly Landing[] {
    const { last } = this;
    if (last?.view === view && last.bytes.start === bytes.start && last.bytes.end === bytes.end)
      return last.landings;
    const landings = fieldsIn(view, bytes).map((place) => ({ field: fieldAt(view, place, bytes), place }));
    this.last = { view, bytes, landings };
    return landings;
  }

  private arriveIn(field: FieldId, place: Interval, piece: Piece): void {
    const { origins } = this.tracer;
    const { source, offset } = piece;
    const start = Math.max(place.start, offset);
    const end = Math.min(place.end, offset + piece.length);
    if (field.item.uncertain) {
      const isDoubted = !isRaw(source) && source.doubt;
      this.report(isDoubted ? source : origins.ofDoubt(undeclared(field.view), source.store), piece);
      return;
    }
    if (!isRaw(source)) {
      // Padding that lies under a wider assignment takes nothing from it.
      if (!field.item.name && (end - start < piece.length || !isDirect(piece.kind) || source.doubt)) return;
      const isWhole = end - start === piece.length && start === place.start && !source.field?.part;
      const kind = isWhole ? piece.kind : followedBy(piece.kind, 'TRANSFORMATION');
      this.report(source, pieceAt(piece, source, kind, piece.rule, piece.at), { field });
      return;
    }
    const position = source.position + start - offset;
    const bytes = { start: position, end: position + end - start };
    const parts = sourcesIn(source.view, bytes);
    if (parts.length === 0) this.report(origins.ofFact({ store: source.store, kind: piece.kind }), piece);
    for (const part of parts) {
      if (part.item.uncertain)
        this.report(origins.ofDoubt(undeclared(source.view), source.store), piece, { field });
      // A file's own FILLER often hides fields that other programs name.
      else if (
        part.item.name ??
        field.item.name ??
        [part, field].every(({ item }) => item.storage.section === 'FILE')
      ) {
        if (!part.item.name && parts.length > 1) continue;
        const from = fieldAt(source.view, part, bytes);
        const shift = start - position;
        const landed = {
          start: Math.max(part.start, bytes.start) + shift,
          end: Math.min(part.end, bytes.end) + shift,
        };
        const to = fieldAt(field.view, { item: field.item, start: place.start, end: place.end }, landed);
        this.report(origins.ofField(source.store, from), piece, { field: to });
      }
    }
  }
}
