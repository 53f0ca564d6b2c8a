import { randomUUID } from 'node:crypto';
import { count, groupBy, idOf, sortedUnique, type TargetKind } from '#model';
import { DAY, type Instant } from '#time';
import { FindingTable } from '../finding-table.js';
import { present } from '../present.js';
import { type Alert, mailOf, pagerDutyBody, signedHeaders, slackBody, webhookBody } from './forms.js';
import { type Failure, pauseAfter } from './failure.js';
import { type Attempt, type Delivery, Outbox } from './outbox.js';
import { sendMail } from './smtp.js';
import type { Outcome, Spell } from './spell.js';
import { isEmail } from './target-rules.js';

const ALERTS_A_PAGE = 500;
const GIVEN_UP_AFTER = 7 * DAY;
/** A receiver that fails on so many new messages in a row is taken to be unavailable. */
const FAILURES_IN_A_ROW = 5;
/** The one recipient of a target that is not e-mail. */
const ENDPOINT = 'endpoint';
/** A delivery's `settledFor` holds this once for each recipient who was refused for good. */
const REFUSED = 'refused';
/** These services answer 400 to a wrong credential too. Varve words their messages itself, so that is the likely cause. */
const CREDENTIALS: Partial<Record<TargetKind, string>> = {
  PAGERDUTY: 'the routing key',
  SLACK: 'the address',
};

type Queued = Alert & {
  readonly delivery: Delivery;
  /** The recipients who are still to get it. */
  readonly owedTo: readonly string[];
};

/** By recipient. Those who got the message have none. */
type Failures = ReadonlyMap<string, Failure>;

/** Oldest first. An alert that fails waits by itself, and holds up only the later alerts of its own finding. */
export async function sendAlerts(spell: Spell): Promise<Outcome> {
  const { sql, view, name } = spell;
  const outbox = new Outbox(sql);
  const due = await outbox.dueFor(name, view.asOf, ALERTS_A_PAGE);
  const held = new Set<string>();
  const isHeld = ({ finding }: Alert, recipient: string): boolean => held.has(`${finding.id} ${recipient}`);
  let outcome: Outcome = { delivered: false, failure: null, more: due.length >= ALERTS_A_PAGE };
  let failuresInARow = 0;
  for (const lot of lotsOf(spell, await alertsOf(spell, due))) {
    if (!spell.mayGoOn()) return { ...outcome, more: true };
    const owedTo = lot[0]?.owedTo ?? [];
    const to = owedTo.filter((recipient) => !lot.some((alert) => isHeld(alert, recipient)));
    if (to.length === 0 && owedTo.length > 0) {
      for (const { finding } of lot) await outbox.holdTogether(name, finding.id);
      continue;
    }
    const failures = await send(spell, lot, to);
    const reasons = [...failures.values()];
    const isOwed = (recipient: string): boolean =>
      !to.includes(recipient) || (failures.get(recipient)?.kind ?? 'refused') !== 'refused';
    const left = owedTo.filter(isOwed);
    const isTaken = failures.size < to.length;
    const failure = reasons.find(({ kind }) => kind !== 'refused') ?? reasons[0];
    const error =
      failure && `${failure.error}${isTaken ? ` for ${failures.size} of ${to.length} recipients` : ''}`;
    const refused = to.filter((recipient) => failures.get(recipient)?.kind === 'refused');
    const attempts = lot.map((alert) => attemptOf(alert, { left, refused, failure, error }, view.asOf));
    await outbox.noteAttempts(attempts);
    for (const { finding } of lot) for (const recipient of left) held.add(`${finding.id} ${recipient}`);
    outcome = {
      ...outcome,
      delivered: outcome.delivered || isTaken,
      refusal: attempts.find((one) => one.doneAt !== null && one.error !== null)?.error ?? outcome.refusal,
    };

    if (isTaken) failuresInARow = 0;
    else if (failure?.kind === 'unclear' && lot[0]?.delivery.attempts === 0) failuresInARow++;
    if (failure && (failure.kind === 'unavailable' || failuresInARow === FAILURES_IN_A_ROW)) {
      outcome = { ...outcome, failure, more: false };
      break;
    }
  }
  if (held.size > 0) await outbox.giveUpBefore(name, view.asOf - GIVEN_UP_AFTER, view.asOf);
  return outcome;
}

interface Result {
  /** The recipients who are to be tried again. */
  readonly left: readonly string[];
  /** The recipients who will never get it. */
  readonly refused: readonly string[];
  readonly failure: Failure | undefined;
  readonly error: string | undefined;
}

function attemptOf(alert: Queued, { left, refused, failure, error }: Result, now: Instant): Attempt {
  const { id, attempts, settledFor } = alert.delivery;
  const settled = alert.owedTo.filter((recipient) => !left.includes(recipient));
  // The last try can succeed for all who were left, though an earlier one was refused for others.
  const refusedBefore = settledFor.filter((entry) => entry === REFUSED).length;
  const earlierError = refusedBefore > 0 ? `Refused for ${count(refusedBefore, 'recipient')}` : null;
  return {
    id,
    doneAt: left.length === 0 ? now : null,
    // An unavailable target pauses as a whole.
    retryAt: failure?.kind === 'unavailable' ? 0 : now + pauseAfter(attempts + 1),
    error: error ?? earlierError,
    settledFor: [
      ...settledFor,
      ...settled.map((recipient) => digestOf(alert, recipient)),
      ...refused.map(() => REFUSED),
    ],
  };
}

/** The outbox holds no address, so erasure has nothing to find there. */
const digestOf = ({ id }: Alert, recipient: string): string => idOf(id, recipient);

/** A page at PagerDuty is resolved at once. */
export async function sendTest(spell: Spell): Promise<Failure | null> {
  const { name, view, target } = spell;
  const finding: Alert['finding'] = {
    id: 0,
    kind: 'TEST',
    severity: 'INFO',
    subject: name,
    namespace: null,
    since: view.asOf,
    message: `This is a test of the target ${name}. Nothing is wrong.`,
    reports: [],
    reportsCut: false,
    owners: [],
  };
  const id = randomUUID();
  const alert: Alert = { id, incident: id, change: 'TEST', at: view.asOf, finding, url: pageOf(spell) };
  const sendOne = async (one: Alert): Promise<Failure | null> =>
    [...(await send(spell, [one], recipientsOf(spell, one))).values()][0] ?? null;
  const failure = await sendOne(alert);
  return failure ?? (target.kind === 'PAGERDUTY' ? sendOne({ ...alert, change: 'CLEARED' }) : null);
}

const pageOf = ({ publicUrl }: Spell): string | null => (publicUrl ? `${publicUrl}/app/health` : null);

async function alertsOf(spell: Spell, waiting: readonly Delivery[]): Promise<Queued[]> {
  const { sql, view, calendar } = spell;
  if (waiting.length === 0) return [];
  const stored = await new FindingTable(sql).byIds(waiting.flatMap(({ finding }) => finding ?? []));
  const findings = new Map((await present(view, stored, calendar)).map((one) => [one.id, one]));
  const pruned = waiting.filter(({ finding }) => !findings.has(finding ?? 0));
  const error = 'Its finding is no longer kept';
  await new Outbox(sql).noteAttempts(
    pruned.map(({ id }) => ({ id, doneAt: view.asOf, retryAt: 0, error, settledFor: [] })),
  );
  return waiting.flatMap((delivery) => {
    const finding = findings.get(delivery.finding ?? 0);
    if (!finding || delivery.change === 'EVENT') return [];
    const { message: id, change, queuedAt: at } = delivery;
    const incident = idOf(finding.id, finding.openedAt);
    const alert: Alert = { id, change, at, finding, incident, url: pageOf(spell) };
    const owedTo = recipientsOf(spell, alert).filter(
      (one) => !delivery.settledFor.includes(digestOf(alert, one)),
    );
    return { ...alert, delivery, owedTo };
  });
}

/** People get a digest, and machines one alert at a time. */
function lotsOf({ target: { kind } }: Spell, alerts: readonly Queued[]): Queued[][] {
  const isDigest = kind === 'SLACK' || kind === 'EMAIL';
  const lots = [...groupBy(alerts, ({ id, owedTo }) => (isDigest ? owedTo.join() : id)).values()];
  // An opening that only some recipients still lack has a lot of its own, which must go before its clearing's.
  const isPartlySent = (lot: readonly Queued[]): boolean =>
    lot.some(({ delivery }) => delivery.settledFor.length > 0);
  return [...lots.filter(isPartlySent), ...lots.filter((lot) => !isPartlySent(lot))];
}

/** An address that has been erased, or that a model misspells, is skipped. */
function recipientsOf({ target: { mail } }: Spell, { finding }: Alert): string[] {
  if (!mail) return [ENDPOINT];
  const listed = [...mail.to, ...(mail.toOwners ? finding.owners : [])];
  return sortedUnique(listed.map(({ email }) => email).filter(isEmail));
}

async function send(spell: Spell, alerts: readonly Alert[], to: readonly string[]): Promise<Failures> {
  const { target, secrets, cutOff } = spell;
  if (!target.mail) {
    const failure = await post(spell, alerts);
    return new Map(failure ? [[ENDPOINT, failure]] : []);
  }
  const from = target.mail.from.email;
  if (to.length === 0)
    return new Map([['', { error: 'Nobody with an e-mail address is to get it', kind: 'refused' }]]);
  if (!isEmail(from))
    return new Map(
      to.map((one) => [one, { error: "The sender's address has been erased", kind: 'unavailable' }]),
    );
  return sendMail(secrets, { id: idOf(...alerts.map(({ id }) => id)), from, to, ...mailOf(alerts) }, cutOff);
}

async function post({ target, secrets, http }: Spell, alerts: readonly Alert[]): Promise<Failure | null> {
  const { secret = '' } = secrets;
  const [alert] = alerts;
  if (!alert) return null;
  const credential = CREDENTIALS[target.kind];
  if (credential === undefined) {
    const body = JSON.stringify(webhookBody(alert));
    return http.send(body, signedHeaders(secret, alert.id, Math.floor(Date.now() / 1000), body));
  }
  const failure = await http.send(
    JSON.stringify(target.kind === 'SLACK' ? slackBody(alerts) : pagerDutyBody(alert, secret)),
  );
  return failure?.status === 400 ? { error: `HTTP 400: check ${credential}`, kind: 'unclear' } : failure;
}
