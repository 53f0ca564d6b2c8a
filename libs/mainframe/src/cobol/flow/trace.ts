/**
 * Works out what bears on each assignment and branch. Only those that an output needs are looked at, and each
 * new piece goes once along each edge of the data flow, until there is no new piece.
 */
import { getOrCreate } from '#model';
import type { Assignment, Input, Place, Span } from '../code/instructions.js';
import { followedBy, isDirect } from '../kinds.js';
import type { Budget } from '../limits.js';
import type { FlowKind } from '../summary.js';
import type { Guards } from './guards.js';
import type { Reaching } from './lookups.js';
import { PieceSet } from './piece-set.js';
import {
  isRaw,
  type Origin,
  Origins,
  type Piece,
  pieceAt,
  rawAt,
  sliced,
  type Raw,
  withVerb,
} from './pieces.js';
import type { ReachingAssignments } from './reaching.js';
import { ONCE, type Overlap, overlaps, spanOf, visibleParts } from './spans.js';
import type { Step } from './steps.js';
import { better, isOpaque, renames, viewThrough, viewWithin } from './views.js';

export type Listener = (piece: Piece) => void;

interface Value {
  readonly found: PieceSet;
  readonly listeners: { readonly hear: Listener; heard: number }[];
  /** It waits in the queue of changed values. */
  isChanged: boolean;
}

/** The branches that an input listens to already, by the bytes that they bear on and how. */
type Asked = Map<string, Set<Step>>;

/** A branch has no target, so what bears on it is put here. */
const POINT: Span = { offset: 0, length: 1, repeats: ONCE };

const SHORT_FIELD = 32;

export class Tracer {
  readonly origins = new Origins();
  private readonly values = new Map<Step, Value>();
  private readonly unopened: Step[] = [];
  private changed: Value[] = [];

  constructor(
    readonly reaching: ReachingAssignments,
    readonly guards: Guards,
    private readonly budget: Budget,
  ) {}

  /** Delivers every piece to every listener. */
  settle(): void {
    for (let step; (step = this.unopened.pop());) this.open(step);
    while (this.changed.length > 0) {
      const round = this.changed;
      this.changed = [];
      for (const value of round) this.deliver(value);
    }
  }

  private deliver(value: Value): void {
    const { pieces } = value.found;
    value.isChanged = false;
    for (const listener of value.listeners)
      while (listener.heard < pieces.length) {
        this.budget.spend(2);
        listener.hear(pieces[listener.heard++] as Piece);
      }
  }

  private markChanged(value: Value): void {
    if (!value.isChanged) this.changed.push(value);
    value.isChanged = true;
  }

  /** Tells of what bears on an input, placed from the input's first byte. */
  onInput(step: Step, input: number, hear: Listener): void {
    const place = step.inputs[input] as Place;
    this.onDoubt(step, place, hear);
    const asked: Asked = new Map();
    for (const reaching of this.reaching.of(step, input)) this.onReaching(reaching, step, place, hear, asked);
  }

  onDoubt({ instruction }: Step, { storage, item, length }: Place, hear: Listener): void {
    const doubt = storage.doubt ?? item.storage.doubt;
    if (doubt)
      hear(
        pieceAt(
          spanOf({ start: 0, end: length }),
          this.origins.ofDoubt({ ...doubt, anywhere: true }),
          'IDENTITY',
          '',
          instruction.at,
        ),
      );
  }

  /** Tells of what one assignment left in a window, and of the branches that chose that assignment over others. */
  onReaching(reaching: Reaching, user: Step, window: Span, hear: Listener, asked?: Asked): void {
    const { assigned, start, end } = reaching;
    const visible = visibleParts(reaching, window);
    const show = (piece: Piece): void => {
      for (const part of visible(piece, !isRaw(piece.source))) {
        this.budget.spend();
        hear(sliced(piece, part));
      }
    };
    this.listen(assigned, show);
    const branches = this.guards.of(assigned, user);
    const target = assigned.target ?? POINT;
    if (branches.length === 0 || overlaps(target, window, true).length === 0) return;
    const { releases, reads, copies } = assigned.instruction.effect as Assignment;
    // What decides whether a record is read or sorted bears on records, and not on each of their fields.
    const kind = releases === true || reads || copies === 'record' ? 'FILTER' : 'CONDITIONAL';
    // Many assignments to the same bytes share their branches.
    const bytes = `${kind} ${start} ${end} ${target.offset} ${target.length}`;
    const known = asked && getOrCreate(asked, bytes, () => new Set());
    // What bears on a branch is never raw, and always lands on the same parts.
    let parts: readonly Overlap[] | undefined;
    const chosen = ({ source, kind: before, rule, at }: Piece): void => {
      const how = followedBy(before, kind);
      for (const part of (parts ??= visible(target, true))) {
        this.budget.spend();
        hear(pieceAt(part, source, how, rule, at));
      }
    };
    for (const branch of branches) {
      if (known?.has(branch)) continue;
      known?.add(branch);
      this.listen(branch, chosen);
    }
  }

  onBranches(branches: readonly Step[], hear: Listener): void {
    for (const branch of branches) this.listen(branch, hear);
  }

  /** Tells of each origin of an instruction's inputs from `first` on, and of its facts, whatever bytes they are in. */
  onOperands(step: Step, first: number, hear: Listener): void {
    const { inputs, facts, verb, at } = step.instruction;
    for (const fact of facts) hear(pieceAt(POINT, this.origins.ofFact(fact), fact.kind, verb, at));
    for (let input = first; input < inputs.length; input++) {
      const kind = this.kindOf(step, input);
      const place = step.inputs[input] as Place;
      this.onInput(step, input, (piece) => {
        // Most pieces are indirect: one origin, which nothing below would change.
        if (!isDirect(piece.kind) && !isRaw(piece.source)) {
          hear(
            pieceAt(POINT, piece.source, followedBy(piece.kind, kind), withVerb(piece.rule, verb), piece.at),
          );
          return;
        }
        const origins = this.origins.in(this.named(piece, step, input), piece.length);
        const isLost =
          place.slice === 'start' && isDirect(kind) && (origins.length > 1 || place.item.children.length > 1);
        const partial = piece.offset > 0 || (piece.length < place.length && place.item.category === 'number');
        const how = followedBy(piece.kind, kind === 'IDENTITY' && partial ? 'TRANSFORMATION' : kind);
        for (const origin of origins) {
          const source =
            isLost && isDirect(how)
              ? this.origins.ofDoubt(
                  {
                    reason: `${verb} reads from a position in ${place.item.name ?? 'a group'} that varies`,
                    at,
                  },
                  origin.store,
                )
              : origin;
          hear(pieceAt(POINT, source, how, withVerb(piece.rule, verb), cited(piece, kind, step)));
        }
      });
    }
  }

  private listen(step: Step, hear: Listener): void {
    let value = this.values.get(step);
    if (!value) {
      const found = new PieceSet(step.target ?? POINT, this.origins);
      this.values.set(step, (value = { found, listeners: [], isChanged: false }));
      this.unopened.push(step);
    }
    this.budget.spend(4);
    value.listeners.push({ hear, heard: 0 });
    if (value.found.pieces.length > 0) this.markChanged(value);
  }

  private open(step: Step): void {
    const value = this.values.get(step) as Value;
    const { effect, verb, at } = step.instruction;
    const target = step.target ?? POINT;
    const add = (piece: Piece): void => {
      if (!value.found.add(piece)) return;
      this.budget.spend(4);
      this.markChanged(value);
    };
    const { copies, reads, doubt }: Partial<Assignment> = effect.op === 'assign' ? effect : {};
    const spread = (piece: Piece): void => {
      const origin = piece.source as Origin;
      const isLost = doubt && isDirect(piece.kind) && !origin.doubt;
      add(
        pieceAt(
          target,
          isLost ? this.origins.ofDoubt(doubt, origin.store) : origin,
          piece.kind,
          piece.rule,
          piece.at,
        ),
      );
    };
    if (doubt) add(pieceAt(target, this.origins.ofDoubt(doubt), 'TRANSFORMATION', verb, at));
    if (reads && effect.op === 'assign') {
      const view = viewThrough(effect.target, 0, target.length);
      add(pieceAt(target, rawAt(reads, 0, view, target.offset), 'IDENTITY', verb, at));
    }
    if (copies) this.onInput(step, 0, (piece) => this.copy(piece, step, add));
    this.onOperands(step, copies ? 1 : 0, spread);
  }

  /** Takes a piece, placed from the first byte of a copy's source, to its place in the target's storage. */
  copy(piece: Piece, step: Step, add: Listener): void {
    const target = step.target as Place;
    const { verb, inputs } = step.instruction;
    const { kind } = inputs[0] as Input;
    // Which bytes of a short field a condition bears on is of no interest, and would multiply the pieces.
    if (
      !isDirect(piece.kind) &&
      target.item.children.length === 0 &&
      target.item.size <= SHORT_FIELD &&
      piece.offset < target.length
    ) {
      add(pieceAt(target, piece.source, piece.kind, withVerb(piece.rule, verb), piece.at));
      return;
    }
    for (const part of overlaps(piece, { offset: 0, length: target.length, repeats: ONCE })) {
      const moved = sliced(
        pieceAt(piece, this.named(piece, step, 0), piece.kind, piece.rule, piece.at),
        part,
      );
      const source = isRaw(moved.source) ? this.rehoused(moved.source, moved, step) : moved.source;
      add({
        offset: target.offset + part.offset,
        length: part.length,
        repeats: target.repeats.length > 0 ? [...target.repeats, ...part.repeats] : part.repeats,
        source,
        kind: followedBy(piece.kind, kind),
        rule: withVerb(piece.rule, verb),
        at: cited(piece, kind, step),
      });
    }
  }

  /** While a record is at home, the name by which the program reaches its bytes is their name. */
  private named({ source, offset, length }: Piece, step: Step, input: number): Origin | Raw {
    if (!isRaw(source) || source.home === undefined) return source;
    const { place } = step.instruction.inputs[input] as Input;
    const shift = (step.inputs[input] as Place).offset - place.offset;
    const view = viewWithin(source.view, place, source.position - offset, shift - source.home);
    const isOwn = !renames(source.view, view, { start: source.position, end: source.position + length });
    return isOwn ? source : rawAt(source.store, source.position, view, source.home);
  }

  /** A record takes the names of the record or buffer that it is copied to, as long as it has none worth keeping. */
  private rehoused(raw: Raw, { offset, length }: Span, step: Step): Raw {
    const { target: declared, copies } = step.instruction.effect as Assignment;
    const { store, position, view } = raw;
    const bytes = { start: position, end: position + length };
    const isInto = copies === 'record' && step.instruction.verb === 'READ';
    const source = step.inputs[0] as Place;
    const target = step.target as Place;
    if (source.storage === target.storage && source.offset === target.offset) return raw;
    const away = raw.home === undefined ? raw : rawAt(store, position, view, undefined);
    if (!isInto && !isOpaque(view, bytes)) return away;
    const offered = viewThrough(declared, position - offset, view.recordLength);
    const { category, parent } = declared.item;
    const holdsRecord = category === 'group' ? !parent || position === 0 : isOpaque(offered, bytes);
    if (!isInto && !holdsRecord) return away;
    const home = target.offset - declared.displacement + offset - position;
    return rawAt(store, position, better(view, offered, bytes, isInto), home);
  }

  /** An operand that can hold the instruction's own earlier result makes a running total. */
  private kindOf(step: Step, input: number): FlowKind {
    const { inputs, verb } = step.instruction;
    const { kind } = inputs[input] as Input;
    if (kind !== 'TRANSFORMATION' || !['ADD', 'SUBTRACT', 'COMPUTE'].includes(verb)) return kind;
    const own = step.inputs.findIndex(
      ({ storage, offset }) => storage === step.target?.storage && offset === step.target.offset,
    );
    return own >= 0 && this.reaching.of(step, own).some(({ assigned }) => assigned === step)
      ? 'AGGREGATION'
      : kind;
  }
}

function isGroup(place: Place | undefined): boolean {
  return place?.item.category === 'group' && !place.slice;
}

/** The statement that tells most: the test for an indirect piece, else the last to compute it, else the last to move it by name. */
function cited(
  piece: Piece,
  kind: FlowKind,
  { instruction: { at, effect }, inputs, target }: Step,
): Piece['at'] {
  if (!isDirect(piece.kind)) return piece.at;
  if (kind !== 'IDENTITY') return at;
  const movesGroups = isGroup(inputs[0]) || isGroup(target);
  const isWholesale =
    effect.op === 'assign' && (effect.copies === 'record' || movesGroups) && piece.rule.includes(', ');
  return piece.kind === 'IDENTITY' && !isWholesale ? at : piece.at;
}
