import type { Client } from './client.js';
import type { TestServer } from './server.js';

const STEP = `query ($after: String, $milliseconds: Int!) {
  verify(after: $after, milliseconds: $milliseconds) {
    commit nextCursor progress root faultCount jobsPassedOver faults { place message }
    checked { commits events claims values indexRows }
    erased { texts events expiredEvents reasons principals proposals rejects }
  }
}`;

/** Takes all steps. Each fault is `place: message`. With `between`, each step is one page, and that runs after it. */
export async function verify(varve: Client, between?: () => Promise<unknown>) {
  const faults: string[] = [];
  const progress: number[] = [];
  for (let after = null; ; await between?.()) {
    const { verify: step } = await varve.graphql(STEP, { after, milliseconds: between ? 0 : 10_000 });
    faults.push(...step.faults.map(({ place, message }) => `${place}: ${message}`));
    progress.push(step.progress);
    if ((after = step.nextCursor) === null) return { ...step, faults, progress };
  }
}

export const rowsOf = (varve: TestServer, query: string) => varve.server.ledger.sql.rows(query);

const forEachTable = (statement: string) => `DO $$ DECLARE t text; BEGIN
  FOR t IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY tablename <> 'principals' LOOP
    EXECUTE format('${statement}', t); END LOOP; END $$`;

/** Runs statements as the database's owner would, with the triggers off meanwhile. */
export function asOwner(varve: TestServer, ...statements: string[]) {
  return varve.server.ledger.write(async ({ session: { sql } }) => {
    await sql.rows(forEachTable('ALTER TABLE %I DISABLE TRIGGER USER'));
    for (const statement of statements) await sql.rows(statement);
    await sql.rows(forEachTable('ALTER TABLE %I ENABLE TRIGGER USER'));
  });
}

/** Copies every table aside, and gives a function that puts them all back. */
export async function backUp(varve: TestServer) {
  await asOwner(
    varve,
    'DROP SCHEMA IF EXISTS backup CASCADE',
    'CREATE SCHEMA backup',
    forEachTable('CREATE TABLE backup.%1$I AS TABLE public.%1$I'),
  );
  return () =>
    asOwner(
      varve,
      forEachTable('DELETE FROM %I').replace("<> 'principals'", "= 'principals'"),
      forEachTable('INSERT INTO public.%1$I TABLE backup.%1$I'),
    );
}

/** All text in the database, with events' bodies unpacked. */
export async function everythingStored(varve: TestServer) {
  const texts: string[] = [];
  for (const { tablename } of await rowsOf(
    varve,
    `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`,
  ))
    texts.push(
      ...(await rowsOf(varve, `SELECT t::text FROM ${tablename} t`)).map(({ t }) => `${tablename} ${t}`),
    );
  return [...texts, ...(await bodiesIn(varve)).values()].join('\n');
}

/** By event id; null once erased. */
export async function bodiesIn({ server: { ledger } }: TestServer) {
  const { head } = await ledger.moments().resolve({});
  const bodies = await ledger
    .snapshot(head)
    .events.bodies(Array.from({ length: head.lastEvent }, (_, index) => index + 1));
  return new Map(bodies.sort((a, b) => a.id - b.id).map(({ id, text }) => [id, text]));
}
