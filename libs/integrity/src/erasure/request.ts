import { ADMIN } from '#access';
import {
  findPrincipal,
  type Head,
  isMarker,
  type Ledger,
  type Principal,
  type Sql,
  subjectOfPrincipal,
  toColumn,
} from '#ledger';
import { type ErasableText, splitErasable, VarveError } from '#model';
import { Matcher } from './matcher.js';

export interface ErasureRequest {
  readonly party?: string | null;
  readonly principal?: string | null;
  readonly texts?: readonly string[];
  readonly claims?: readonly number[];
  /** Whose reasons go. */
  readonly commits?: readonly number[];
  readonly events?: readonly number[];
  /** All that intake would mask today. */
  readonly secrets?: boolean;
  /** What is sought goes from the names of datasets and jobs too. */
  readonly names?: boolean;
}

/** A request, as it is to be carried out. */
export interface Target {
  readonly matcher: Matcher;
  readonly principal: Principal | null;
  readonly commits: readonly number[];
  readonly events: readonly number[];
  readonly secrets: boolean;
  readonly names: boolean;
}

const refuse = (message: string): VarveError => new VarveError('BAD_USER_INPUT', message);

export async function targetOf(
  ledger: Ledger,
  head: Head,
  actor: Principal,
  request: ErasureRequest,
): Promise<Target> {
  const { sql } = ledger;
  const {
    party = null,
    principal: name = null,
    texts = [],
    claims = [],
    commits = [],
    events = [],
    secrets = false,
    names = false,
  } = request;
  if (!secrets && [party ?? [], name ?? [], texts, claims, commits, events].flat().length === 0)
    throw refuse('Say what to erase: a party, a principal, a text, a claim, a commit, an event or secrets.');
  if (texts.some((text) => text.trim().length < 2))
    throw refuse('A text to erase has at least 2 characters.');
  for (const [noun, ids, last] of [
    ['claim', claims, head.lastClaim],
    ['commit', commits, head.number],
    ['event', events, head.lastEvent],
  ] as const) {
    const unknown = ids.find((id) => id < 1 || id > last);
    if (unknown !== undefined) throw new VarveError('NOT_FOUND', `There is no ${noun} ${unknown}.`);
  }

  const principal = name === null ? null : await erasablePrincipal(ledger, actor, name);
  const own = [
    ...(party === null ? [] : await textsOfParty(sql, party)),
    ...(principal
      ? await textsOf(sql, `subject = $1 AND aspect = 'identity'`, subjectOfPrincipal(principal))
      : []),
  ];
  const under = (key: string): string[] => own.filter((found) => found.key === key).map(({ text }) => text);
  const identifiers = [...under('handle'), ...(principal ? [principal.name] : [])];
  const exact: ErasableText[] = [];
  for (const claim of claims) exact.push(...(await textsOfClaim(sql, claim)));
  const matcher = new Matcher({
    phrases: [...texts, ...under('email'), ...identifiers.filter((id) => id.includes('@'))].filter(hasWords),
    fullNames: under('fullName').filter(hasWords),
    identifiers,
    exact,
    party,
  });
  return { matcher, principal, commits, events, secrets, names };
}

const hasWords = (text: string): boolean => text.trim().length > 1;

async function erasablePrincipal(ledger: Ledger, actor: Principal, name: string): Promise<Principal> {
  const principal = await findPrincipal(ledger.sql, name);
  if (!principal) throw new VarveError('NOT_FOUND', `No principal is named "${name}".`);
  if (name === ADMIN || principal.id === ledger.system.id)
    throw refuse(`${name} is Varve's own name, and no person's.`);
  if (principal.id === actor.id) throw refuse('Nobody can erase their own name. Ask another administrator.');
  return principal;
}

/** In every version of its definition, also one that was corrected away. */
async function textsOfParty(sql: Sql, handle: string): Promise<ErasableText[]> {
  const condition = `subject = (SELECT id FROM parties WHERE handle = $1) AND aspect = 'party'`;
  const texts = await textsOf(sql, condition, toColumn(handle));
  if (texts.length > 0) return texts;
  throw new VarveError('NOT_FOUND', `No model has defined a party "${handle}", or it has been erased.`);
}

async function textsOfClaim(sql: Sql, claim: number): Promise<ErasableText[]> {
  const texts = await textsOf(sql, 'c.id = $1', claim);
  if (texts.length > 0) return texts;
  throw refuse(`Claim ${claim} holds no text that can be erased, or that is erased already.`);
}

async function textsOf(sql: Sql, condition: string, parameter: unknown): Promise<ErasableText[]> {
  const rows = await sql.rows<{ body: string }>(
    `SELECT (SELECT body FROM contents WHERE id = c.content) AS body FROM claims c WHERE ${condition}`,
    [parameter],
  );
  return rows
    .flatMap(({ body }) => splitErasable(JSON.parse(body) as object).texts)
    .filter(({ text }) => !isMarker(text));
}
