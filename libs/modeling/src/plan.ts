import { type Snapshot, surrogatesOf } from '#ledger';
import {
  type Aspect,
  type Claim,
  type ClaimChange,
  HOMES,
  inputsOf,
  joinChanges,
  type ModelHome,
  mustGet,
  type NamedNode,
  namedNode,
  nodesNamedBy,
  outputsOf,
  type RecordedClaim,
  spliceClaims,
  subjectOf,
  VarveError,
  withAspect,
} from '#model';
import { ALWAYS, type Calendar, FOREVER, overlaps, type Period } from '#time';
import { addOnTop } from './adding.js';
import { TIMELESS } from './changes.js';
import type { Shaped } from './check-shape.js';
import { cite } from './citing.js';
import { type Compilation, each } from './compilation.js';
import { compile, partiesIn } from './compile.js';
import { checkDefinitions, checkIdsExist } from './definitions.js';
import type { ModelDocument } from './model-schema.js';
import type { ModelSource } from './parse.js';
import type { Problems } from './problems.js';
import { warnOfSurprises } from './warnings.js';

/** A file or a scan speaks for the whole model; an edit from the app only for what it mentions. */
export type Route = ModelHome;

/** What each route submits, in a message. */
export const SUBMITTED: Readonly<Record<Route, string>> = { FILES: 'a file', APP: 'an edit', SCAN: 'a scan' };

/** Code can tell what exists and what flows. The rest is for people to say. */
const SCANNABLE: readonly Aspect[] = [
  'flow',
  'calculation',
  'field',
  'type',
  'system',
  'description',
  'alias',
  'origin',
  'blindSpot',
];

export interface Plan {
  readonly change: ClaimChange;
  /** The nodes that its new claims name. */
  readonly nodes: readonly NamedNode[];
  /** Surrogate ids by handle. */
  readonly parties: ReadonlyMap<string, string>;
}

/** Works out what applying a model would change, or refuses it with all its errors. */
export async function plan(
  snapshot: Snapshot,
  shaped: Shaped & Pick<ModelSource, 'citing' | 'adds'>,
  route: Route,
  calendar: Calendar,
  problems: Problems,
): Promise<Plan> {
  const { document, headIsSound } = shaped;
  const parties = await surrogatesOf(snapshot.session.sql, partiesIn(document));
  const origin = route === 'SCAN' ? 'SCANNED' : 'MODELED';
  const c = compile(shaped, origin, calendar, (handle) => mustGet(parties, handle), problems);
  for (const { aspect, path } of route === 'SCAN' ? c.claims : [])
    if (!SCANNABLE.includes(aspect)) problems.error(path, 'is for a model to say, not a scan');
  if (!headIsSound || !c.dates.areSound) {
    await checkIdsExist(snapshot, c);
    problems.refuseIfAny();
  }

  const recorded = await snapshot.claims.ofModel(c.model);
  checkRoute(c.model, recorded, route);
  const window = route === 'APP' ? c.dates.window : { from: c.dates.window.from, to: FOREVER };
  if (route === 'APP') checkFlowsAreWhole(c, document, recorded, window);
  const { replaced, kept, stated } = shaped.adds
    ? addOnTop(recorded, c.claims)
    : { replaced: route === 'APP' ? mentioned(c, recorded) : recorded, kept: [], stated: c.claims };
  const wanted: Claim[] = [...stated.map(({ path, entries, over, ...claim }) => claim), ...kept];
  if (wanted.length + recorded.length > 0) wanted.push(homeOf(c.model, route));

  const isTimeless = ({ aspect }: Claim): boolean => TIMELESS.includes(aspect);
  const isDated = (claim: Claim): boolean => !isTimeless(claim);
  const spliced = joinChanges([
    spliceClaims(replaced.filter(isDated), wanted.filter(isDated), [window]),
    spliceClaims(replaced.filter(isTimeless), wanted.filter(isTimeless), [ALWAYS]),
  ]);
  const change = cite(spliced, stated, shaped.citing, await snapshot.claims.citationsOf(spliced.close));
  await checkDefinitions(snapshot, c, change);
  problems.refuseIfAny();
  await warnOfSurprises(snapshot, c, recorded, change);

  const named = new Set(change.open.flatMap(nodesNamedBy));
  return { change, parties, nodes: [...c.handles.nodes.values()].filter(({ id }) => named.has(id)) };
}

function homeOf(model: string, keptIn: Route): Claim {
  const fact = {
    subject: subjectOf('model', model),
    aspect: 'model',
    key: '',
    value: { name: model, keptIn },
  } as const;
  return { ...fact, origin: 'MODELED', source: model, ...ALWAYS };
}

function checkRoute(model: string, recorded: readonly RecordedClaim[], route: Route): void {
  const keptIn = withAspect(recorded, 'model')[0]?.value.keptIn ?? route;
  if (keptIn === route) return;
  const writer = route === 'APP' ? 'the app' : SUBMITTED[route];
  const advice = { APP: 'Use editModel, or', FILES: 'Edit its file, or use', SCAN: 'Scan again, or use' }[
    keptIn
  ];
  throw new VarveError(
    'CONFLICT',
    `The model ${model} is kept ${HOMES[keptIn]}, so ${writer} cannot write it. ${advice} another model name.`,
  );
}

/** The recorded claims that an edit speaks of. A list of fields speaks for all that is said of those fields. */
function mentioned(c: Compilation, recorded: readonly RecordedClaim[]): RecordedClaim[] {
  const fields = withAspect(recorded, 'field').filter(({ subject }) => c.fieldLists.has(subject));
  const fieldIds = new Set(fields.map(({ key }) => key));
  return recorded.filter(
    (claim) => claim.aspect === 'model' || fieldIds.has(claim.subject) || c.hasSpokenOf(claim),
  );
}

/** A flow is replaced whole, so an edit that gave only its inputs would drop its outputs in silence. */
function checkFlowsAreWhole(
  c: Compilation,
  { jobs }: ModelDocument,
  recorded: readonly RecordedClaim[],
  window: Period,
): void {
  const flows = withAspect(recorded, 'flow').filter(
    (claim) => overlaps(claim, window) && c.hasSpokenOf(claim),
  );
  each(jobs, ['jobs'], (entry, path) => {
    for (const { value } of flows.filter(({ subject }) => subject === namedNode('JOB', entry).id)) {
      const sizes = {
        inputs: inputsOf(value).size,
        outputs: outputsOf(value).size,
        mappings: value.fields?.length ?? 0,
      };
      for (const part of ['inputs', 'outputs', 'mappings'] as const) {
        if (sizes[part] === 0 || entry[part] !== undefined) continue;
        c.problems.error(
          [...path, part],
          "must be given too, since a job's flow is replaced whole; an empty list clears it",
        );
      }
    }
  });
}
