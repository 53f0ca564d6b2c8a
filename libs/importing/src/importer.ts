import type { Caller } from '#access';
import type { Ledger } from '#ledger';
import { View } from '#lineage';
import { count, messageOf, once, VarveError } from '#model';
import { formatProblem, type Modeling, type Problem } from '#modeling';
import { maskName } from '#openlineage';
import type { ModelResult, Review } from '#review';
import { assemble, Budget, isTaken, type Reading, type ReadRequest, type Surroundings } from '#sheets';
import type { Calendar } from '#time';
import { Blame } from './blame.js';
import { type FlowChange, flowChangesIn, type Removal, removalBy } from './difference.js';
import { surroundingsOf } from './surroundings.js';
import { readOnThread, Turns } from './thread.js';

export interface ImportRequest extends Omit<ReadRequest, 'timeZone'> {
  readonly model: string;
  readonly namespace?: string | null;
  readonly add: boolean;
  readonly goodRowsOnly: boolean;
  readonly confirmRemoval: boolean;
  readonly dryRun: boolean;
  readonly correct: boolean;
  readonly bypassReview: boolean;
  readonly reason?: string | null;
}

export interface Refusal {
  readonly code: 'ROWS_REFUSED' | 'NO_ROWS' | 'INVALID_MODEL' | 'REMOVAL_UNCONFIRMED' | 'CORRECTION_REQUIRED';
  readonly message: string;
}

interface Outcome {
  /** Why nothing was written or, in a dry run, would be. */
  readonly refusals: readonly Refusal[];
  readonly result?: ModelResult;
  readonly removal?: Removal;
  readonly warnings?: readonly string[];
}

export interface ImportResult extends Outcome, Reading {
  readonly flowChanges: () => FlowChange[];
}

/** Leaving a row out can break another, as a term does its links. This bounds how often that is followed. */
const MAX_ROUNDS = 10;
const MAX_WARNINGS = 100;
const NOTHING: readonly never[] = [];

class Refused extends Error {}

/** Turns spreadsheets into a model, and submits that like any other. */
export class Importer {
  private readonly turns = new Turns('imports');

  constructor(
    private readonly ledger: Ledger,
    private readonly modeling: Modeling,
    private readonly review: Review,
    private readonly calendar: Calendar,
  ) {}

  import(caller: Caller, request: ImportRequest): Promise<ImportResult> {
    const { files, profile, validFrom, dateOrder } = request;
    const sourceNamespace = request.sourceNamespace && maskName(request.sourceNamespace);
    const targetNamespace = request.targetNamespace && maskName(request.targetNamespace);
    const budget = new Budget();
    for (const file of files) budget.admit(file.name, file.bytes.length);
    return this.turns.take(async () => {
      const options = { profile, validFrom, dateOrder, sourceNamespace, targetNamespace };
      const reading = await readOnThread({ files, ...options, timeZone: this.calendar.zone });
      const outcome = await this.submit(caller, request, reading);
      return {
        ...reading,
        ...outcome,
        flowChanges: once(() => flowChangesIn(outcome.result?.changes ?? [])),
      };
    });
  }

  private async submit(caller: Caller, request: ImportRequest, reading: Reading): Promise<Outcome> {
    const { model, validFrom, add: adds } = request;
    const namespace = request.namespace == null ? null : maskName(request.namespace);
    if (!reading.rows.some(isTaken)) return { refusals: refusalsOfRows(reading, request) };
    const view = await View.open(this.ledger, await this.ledger.moments().resolve({}));
    const surroundings = await surroundingsOf(
      view,
      reading,
      { model, validFrom, namespace, adds },
      this.calendar,
    );
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const outcome = await this.attempt(caller, request, reading, surroundings);
      if (outcome) return outcome;
    }
    return { refusals: refusalsOfRows(reading, { ...request, goodRowsOnly: false }) };
  }

  /** Null where more rows had to be refused, and the rest are to be tried without them. */
  private async attempt(
    caller: Caller,
    request: ImportRequest,
    reading: Reading,
    surroundings: Surroundings,
  ): Promise<Outcome | null> {
    const { model, dryRun, bypassReview } = request;
    const taken = reading.rows.filter(isTaken).length;
    const { sections, lines, warnings } = assemble(reading, surroundings);
    const refusals = refusalsOfRows(reading, request);
    if (refusals.length > 0) return { refusals, warnings: warnings.slice(0, MAX_WARNINGS) };
    if (reading.rows.filter(isTaken).length < taken) return null;

    // Only an import of the good rows is ever put together again.
    if (!request.goodRowsOnly) for (const row of reading.rows) row.statements = NOTHING;

    const files = reading.tabs.map(({ file, digest, name }) => ({
      fileName: file,
      digest,
      ...(name !== null && { tab: name }),
    }));
    const data = { model, validFrom: this.calendar.writeStart(surroundings.validFrom), ...sections };
    const blame = new Blame(reading, lines);
    let removal: Removal | undefined;
    try {
      const result = await this.review.apply(
        caller,
        { data, citing: { files, lines }, ...(request.add && { adds: true }) },
        {
          ...{
            route: 'FILES',
            dryRun,
            bypassReview,
            reason: request.reason ?? `Import spreadsheets into ${model}`,
          },
          // The guard asks for a correction itself, so that a dry run can still show what would be wiped.
          correct: true,
          guard: async (snapshot, { prepared, changes }) => {
            removal = await removalBy(snapshot, model, prepared.change, surroundings.validFrom);
            if (removal.isMost && !request.confirmRemoval) refusals.push(unconfirmed(model, removal));
            try {
              if (!request.correct) this.modeling.refuseWipes(changes);
            } catch (error) {
              refusals.push({ code: 'CORRECTION_REQUIRED', message: messageOf(error) });
            }
            if (refusals.length > 0 && !dryRun) throw new Refused();
          },
        },
      );
      const all = [
        ...ofLeftOut(reading, removal),
        ...warnings,
        ...result.warnings.map((one) => blame.describe(one)),
      ];
      return { refusals, removal, result: { ...result, warnings: [] }, warnings: firstOf(all) };
    } catch (error) {
      if (error instanceof Refused) return { refusals, removal };
      if (!(error instanceof VarveError) || error.code !== 'INVALID_MODEL') throw error;
      const others = blame.refuseRows(error.details.problems as Problem[]);
      if (others.length === 0)
        return request.goodRowsOnly ? null : { refusals: refusalsOfRows(reading, request) };
      const message = ['The model cannot be written:', ...firstOf(others.map(formatProblem))].join('\n');
      return { refusals: [{ code: 'INVALID_MODEL', message }] };
    }
  }
}

function refusalsOfRows({ tabs, rows }: Reading, { goodRowsOnly }: ImportRequest): Refusal[] {
  const refused = rows.filter(({ outcome }) => outcome === 'REFUSED').length;
  const hasGoodRows = rows.some(isTaken);
  if ((refused > 0 || tabs.some(({ problems }) => problems.length > 0)) && !(goodRowsOnly && hasGoodRows)) {
    const what = refused === 0 ? 'A tab cannot be read' : `${count(refused, 'row is', 'rows are')} refused`;
    const advice = hasGoodRows
      ? ' Mend that, or take the other rows with --good-rows-only (in GraphQL, goodRowsOnly: true).'
      : '';
    return [{ code: 'ROWS_REFUSED', message: `${what}, so nothing was changed.${advice}` }];
  }
  return hasGoodRows
    ? []
    : [{ code: 'NO_ROWS', message: 'There is no row to import, so nothing was changed.' }];
}

function unconfirmed(model: string, { removed, of }: Removal): Refusal {
  const message = [
    `This would remove ${removed.toLocaleString('en-US')} of the ${count(of, 'fact')} in ${model}, so nothing was changed.`,
    'An import replaces the whole model. To keep what it holds, use --add or another model name.',
    'If that much is gone, use --confirm-removal (in GraphQL, confirmRemoval: true).',
  ];
  return { code: 'REMOVAL_UNCONFIRMED', message: message.join('\n') };
}

function ofLeftOut({ rows }: Reading, removal: Removal | undefined): string[] {
  return removal?.removed && rows.some(({ outcome }) => outcome === 'REFUSED')
    ? ['what the refused rows said in an earlier import is removed with them']
    : [];
}

function firstOf(lines: readonly string[]): string[] {
  const rest = lines.length - MAX_WARNINGS;
  return [...lines.slice(0, MAX_WARNINGS), ...(rest > 0 ? [`and ${rest.toLocaleString('en-US')} more`] : [])];
}
