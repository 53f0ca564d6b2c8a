import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { provesConsistency, provesInclusion } from '#integrity';
import { leafHash, newSigningKey, openCheckpoint, parseSigningKey, parseVerifierKey, rootOf } from '#merkle';
import { refusal, signIn } from '../support/access.js';
import { eventsIn, schema } from '../support/events.js';
import { asOwner, backUp, everythingStored, rowsOf, verify } from '../support/integrity.js';
import { sharedServer, startTestServer, type TestServer, withServer } from '../support/server.js';
import { scratchFolder } from '../support/store.js';

const { run, namespace } = eventsIn('test://bank');
const PARTS = 'commit { number at kind previous actor approver reason details events written closed }';

async function checkpointOf(varve: TestServer) {
  const { checkpoint } = await varve.graphql('{ checkpoint { note publicKey } }');
  return openCheckpoint(checkpoint.note, parseVerifierKey(checkpoint.publicKey));
}

const MONITORING_TABLES = [
  'monitor_state',
  'monitor_outages',
  'watched_nodes',
  'quality_results',
  'event_counts',
  'health_findings',
  'alert_targets',
  'outbox',
];

describe('a store with something of everything', () => {
  const varve = sharedServer();
  let restore: () => Promise<void>;
  const first = async (query: string) =>
    Object.values((await rowsOf(varve, `SELECT ${query} LIMIT 1`))[0])[0];
  const ids: Record<string, unknown> = {};

  beforeAll(async () => {
    const model = (validFrom: string, description: string) => ({
      model: 'm',
      validFrom,
      reason: 'As agreed',
      naming: [{ namespace, case: 'lower' }],
      parties: [{ id: 'ada', kind: 'person', name: 'Ada Byron' }],
      datasets: [{ namespace, name: 'b', description, owners: ['ada'] }],
    });
    const load = (at: string, input: string) =>
      run({
        job: 'load',
        runId: `run-${at}`,
        at,
        inputs: [input],
        outputs: [{ name: 'B', facets: schema('id') }],
      });
    await varve.apply(model('2026-01-01', 'Balances'));
    await varve.sendBatch([load('2026-01-01', 'a'), load('2026-01-02', 'a')]);
    await varve.send(load('2026-01-03', 'c'));
    const modeler = await signIn(varve, 'mo', { roles: ['MODELER'] });
    await varve.approve((await modeler.submit(model('2026-02-01', 'Closing balances'))).proposal);
    await varve.send(load('2026-03-01', 'c'));
    Object.assign(ids, {
      key: modeler.keyId,
      flow: await first(`claim FROM links JOIN nodes ON id = node WHERE name = 'a' AND recorded_to = 9e15`),
      closed: await first(`id FROM claims WHERE aspect = 'description' AND recorded_to < 9e15`),
      text: await first(`content FROM claims WHERE aspect = 'description' ORDER BY id`),
      statement: await first('statement FROM events WHERE id = 1'),
      a: await first(`id FROM nodes WHERE name = 'a'`),
      c: await first(`id FROM nodes WHERE name = 'c'`),
      field: await first('id FROM fields'),
      party: await first('id FROM parties'),
      mo: await first(`id FROM principals WHERE name = 'mo'`),
    });
    restore = await backUp(varve);
  });

  const filled = (text: string) => text.replace(/\{(\w+)\}/g, (_, name) => String(ids[name]));
  const LINK = `node = '{a}' AND claim = {flow}`;

  test('is sound, and all of it is counted', async () => {
    const { events, claims } = await varve.store();
    const result = await verify(varve);
    expect(result).toMatchObject({
      commit: '6',
      faults: [],
      faultCount: 0,
      checked: { commits: 6, events, claims },
    });
    expect(result.root).toBe(Buffer.from((await checkpointOf(varve)).root).toString('base64'));
  });

  test.each([
    // Claims
    ['UPDATE claims SET valid_to = valid_to + 1 WHERE id = {flow}', 'claim {flow}: Its digest'],
    [`UPDATE claims SET source = 'other' WHERE id = {closed}`, 'claim {closed}: Its digest'],
    ['UPDATE claims SET content = {text} WHERE id = {flow}', 'claim {flow}: Its digest'],
    ['UPDATE claims SET recorded_from = 1 WHERE id = {flow}', 'claim {flow}: It says that commit 1 wrote it'],
    [
      'UPDATE claims SET recorded_to = 9e15 WHERE id = {closed}',
      'commit 5: It closed 1 claim by its own count, and 0',
    ],
    [
      'UPDATE claims SET recorded_to = 6 WHERE id = {flow}',
      'commit 6: It closed 0 claims by its own count, and 1 by theirs ({flow})',
    ],
    [
      'UPDATE claims SET recorded_to = 99 WHERE id = {flow}',
      'claim {flow}: It says that commit 99 closed it',
    ],
    ['DELETE FROM claims WHERE id = {closed}', 'claim {closed}: It is missing'],
    [
      `INSERT INTO claims SELECT 999, content, citations, valid_from, valid_to, 1, 9e15, subject, origin, source, aspect, 'x', digest FROM claims WHERE id = 1`,
      'claim 999: No commit accounts',
    ],
    // Values
    [
      `UPDATE contents SET body = replace(body, 'Bal', 'Val') WHERE id = {text}`,
      'value {text} of claim {closed}: It does not match its digest',
    ],
    [
      `UPDATE contents SET body = 'no JSON' WHERE id = {statement}`,
      'value {statement} of event 1: It cannot be read',
    ],
    [
      'UPDATE contents SET fingerprint = gen_random_uuid() WHERE id = {text}',
      'value {text} of claim {closed}: It does not match its fingerprint',
    ],
    ['DELETE FROM contents WHERE id = {text}', 'claim {closed}: Its value, {text}, is missing'],
    // Commits
    ['DELETE FROM commits WHERE number = 3', 'commit 3: It is missing'],
    ['DELETE FROM commits WHERE number IN (1, 2)', 'commits 1 to 2: They are missing'],
    ['DELETE FROM commits WHERE number = 6', 'event 4: No commit accounts'],
    ['UPDATE commits SET at = at - 1 WHERE number = 2', 'commit 2: Its digest'],
    ['UPDATE commits SET at = 5 WHERE number = 2', 'commit 2: It is dated no later'],
    ['UPDATE commits SET approver = NULL WHERE number = 5', 'commit 5: Its digest'],
    [`UPDATE commits SET details = '{"model":"other"}' WHERE number = 1`, 'commit 1: Its digest'],
    [`UPDATE commits SET reason = 'Another' WHERE number = 1`, 'commit 1: Its reason does not match'],
    ['UPDATE commits SET rules_commit = 0 WHERE number = 3', 'commit 3: Its rules_commit is 0'],
    ['UPDATE commits SET last_claim = 1 WHERE number = 4', 'commit 4: Its last_claim is 1'],
    [`UPDATE principals SET name = 'bo' WHERE name = 'mo'`, 'principal {mo}: Its name does not match'],
    // Events
    ['UPDATE events SET at = at + 1 WHERE id = 2', 'event 2: Its digest'],
    [`UPDATE events SET run_id = 'other' WHERE id = 2`, 'event 2: Its digest'],
    ['UPDATE events SET sender = {mo} WHERE id = 2', 'event 2: Its digest'],
    ['UPDATE events SET body = (SELECT body FROM events WHERE id = 3) WHERE id = 2', 'event 2: Its digest'],
    [`UPDATE events SET body = '\\xff' WHERE id = 2`, 'event 2: Its body cannot be unpacked'],
    [`UPDATE events SET source = '{a}' WHERE id = 2`, 'event 2: It is filed under another'],
    ['UPDATE events SET commit = 3 WHERE id = 2', 'event 2: It says that it belongs to commit 3'],
    [
      'UPDATE events SET fingerprint = gen_random_uuid() WHERE id = 2',
      'event 2: It does not match its fingerprint',
    ],
    ['DELETE FROM events WHERE id = 2', 'event 2: It is missing'],
    // Blanking that no commit records
    [
      'UPDATE events SET body = NULL, salt = NULL, erased_digest = digest WHERE id = 2',
      'event 2: Its body has been blanked',
    ],
    [
      'UPDATE commits SET reason = NULL, reason_salt = NULL WHERE number = 1',
      'commit 1: Its reason has been blanked',
    ],
    [
      `UPDATE principals SET name = NULL, salt = NULL WHERE name = 'mo'`,
      'principal {mo}: Its name has been blanked',
    ],
    [
      'UPDATE contents SET salt = NULL WHERE id = {text}',
      'value {text} of claim {closed}: Its salt has been blanked',
    ],
    [
      `UPDATE commits SET reason = NULL, reason_salt = NULL WHERE number = 1; INSERT INTO erasures VALUES (4, 1, 'REASON', 0)`,
      'commit 4: What is listed as erased',
    ],
    [
      `UPDATE commits SET reason = NULL, reason_salt = NULL WHERE number = 1; INSERT INTO erasures VALUES (7, 1, 'REASON', 0)`,
      'erasure of reason 1: No commit accounts',
    ],
    // Indexes
    [
      `UPDATE links SET valid_to = valid_to + 1 WHERE ${LINK}`,
      'edge index row FROM {a} of claim {flow}: It differs from the claim in valid_to',
    ],
    [
      `UPDATE links SET outline = {text} WHERE ${LINK}`,
      'edge index row FROM {a} of claim {flow}: It differs from the claim in outline',
    ],
    [`DELETE FROM links WHERE ${LINK}`, 'edge index row FROM {a} of claim {flow}: It is missing'],
    [
      `UPDATE links SET node = '{c}' WHERE ${LINK}`,
      'edge index row FROM {c} of claim {flow}: Nothing on record',
    ],
    [
      `INSERT INTO links SELECT 999, outline, content, valid_from, valid_to, 7, 9e15, node, subject, role, origin FROM links WHERE ${LINK}`,
      'edge index row FROM {a} of claim 999: Nothing on record',
    ],
    [`UPDATE nodes SET name = 'z' WHERE name = 'a'`, 'node {a}: Its name'],
    [`UPDATE nodes SET folded = 'z' WHERE name = 'a'`, 'node {a}: Its name'],
    [`UPDATE nodes SET first_commit = 1 WHERE name = 'a'`, 'commit 1: The nodes, fields and spellings'],
    [`DELETE FROM nodes WHERE name = 'a'`, 'node {a}: It is missing: a (test://bank)'],
    [`UPDATE fields SET name = 'z' WHERE id = '{field}'`, 'field {field}: Its name'],
    ['UPDATE fields SET first_commit = 9', 'field {field}: No commit accounts'],
    ['DELETE FROM spellings', 'commit 2: The nodes, fields and spellings'],
    [`DELETE FROM mentions WHERE node = '{a}'`, 'mention of node {a} in value {statement}: It is missing'],
    [
      `INSERT INTO mentions VALUES ('{c}', {statement})`,
      'mention of node {c} in value {statement}: Nothing on record',
    ],
    [`UPDATE parties SET handle = 'eve'`, 'party {party}: Its id'],
    [`UPDATE api_keys SET digest = sha256('mine') WHERE NOT founding`, 'key {key}: Its holder or secret'],
    ['DELETE FROM api_keys WHERE NOT founding', 'key {key}: It is missing'],
    [
      `INSERT INTO api_keys SELECT '{a}', principal, sha256('mine'), 9e15, true FROM api_keys WHERE founding`,
      'key {a}: No commit issued it',
    ],
    [`UPDATE proposals SET reason = 'Another'`, 'proposal 1: Its content does not match'],
    ['DELETE FROM proposals', 'commit 5: Proposal 1 is not the one'],
    [
      `UPDATE runs SET state = 'FAIL' WHERE run_id = 'run-2026-01-02'`,
      'run run-2026-01-02 of load (test://bank): The run table',
    ],
    [
      `DELETE FROM runs WHERE run_id = 'run-2026-01-03'`,
      'run run-2026-01-03 of load (test://bank): The run table',
    ],
    [`INSERT INTO subtrees VALUES (4, 4, sha256('other'))`, 'subtree of commits 1 to 4: Its stored hash'],
  ])('names the place after: %s', async (statements, fault) => {
    await asOwner(varve, ...filled(statements).split('; '));
    try {
      expect((await verify(varve)).faults).toContainEqual(expect.stringContaining(filled(fault)));
    } finally {
      await restore();
    }
  });

  test('the database refuses what the ledger never does', async () => {
    const tables = (await rowsOf(varve, `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`))
      .map(({ tablename }) => tablename)
      .filter((name) => !['_prisma_migrations', 'runs', 'derivations', 'rejects', 'sessions'].includes(name))
      .filter((name) => !MONITORING_TABLES.includes(name));
    const before = await everythingStored(varve);
    for (const statement of [
      ...tables.flatMap((table) => [`DELETE FROM ${table}`, `TRUNCATE ${table} CASCADE`]),
      'UPDATE claims SET valid_to = valid_to - 1',
      'UPDATE claims SET recorded_to = 6 WHERE id = {flow}',
      'UPDATE claims SET recorded_to = 7 WHERE id = {closed}',
      'UPDATE claims SET recorded_to = 7, valid_from = 0 WHERE id = {flow}',
      'UPDATE links SET recorded_to = 9e15',
      'UPDATE commits SET at = at + 1',
      'UPDATE commits SET reason = NULL, reason_salt = NULL',
      `UPDATE events SET body = 'x'`,
      'UPDATE events SET at = 0',
      'UPDATE events SET body = NULL, base = NULL, salt = NULL, fingerprint = NULL',
      `UPDATE contents SET body = '{}', salt = NULL`,
      'UPDATE principals SET name = NULL, salt = NULL',
      `UPDATE parties SET handle = 'erased-1'`,
      `UPDATE proposals SET reason = 'x'`,
      'UPDATE api_keys SET founding = true',
      'UPDATE store SET simulated = true',
      ...['nodes', 'fields', 'spellings'].map((table) => `UPDATE ${table} SET first_commit = 1`),
      'UPDATE mentions SET statement = 1',
    ]) {
      const outcome = await rowsOf(varve, filled(statement)).catch((error) => error.message);
      expect([statement, outcome]).toEqual([
        statement,
        expect.stringContaining("Varve's ledger never makes this"),
      ]);
    }
    expect(await everythingStored(varve)).toBe(before);
  });

  test('a guard that was left off is a fault', async () => {
    await rowsOf(varve, 'ALTER TABLE claims DISABLE TRIGGER guard_updates');
    expect((await verify(varve)).faults).toEqual([
      'table claims: A trigger that guards it is disabled or gone.',
    ]);
    await rowsOf(varve, 'ALTER TABLE claims ENABLE TRIGGER guard_updates');
  });

  test('the list of faults is bounded, and their count is not', async () => {
    await asOwner(varve, `INSERT INTO mentions SELECT gen_random_uuid(), 1 FROM generate_series(1, 700)`);
    const { faults, faultCount } = await verify(varve);
    await restore();
    expect([faults.length, faultCount]).toEqual([100, 700]);
  });

  test('a cursor of something else is refused', () =>
    expect(varve.graphql('{ verify(after: "e30") { commit } }')).rejects.toMatchObject(
      refusal('BAD_USER_INPUT', 'not the cursor of a verification'),
    ));

  test('is found sound while events, closings and erasures go on between its pages', async () => {
    let day = 0;
    const result = await verify(varve, async () => {
      const at = new Date(Date.UTC(2026, 3, ++day)).toISOString();
      await varve.send(run({ job: 'load', at, inputs: [`new-${day}`], outputs: ['B'] }));
      if (day % 4 === 0)
        await varve.graphql(`mutation { erase(events: [${day / 4}], reason: "Asked") { commits } }`);
    });
    expect(result).toMatchObject({ commit: '6', faults: [], checked: { commits: 6, events: 4 } });
    expect(day).toBeGreaterThan(15);
    expect(result.progress).toEqual(result.progress.toSorted((a, b) => a - b));
    expect(result.progress.at(-1)).toBe(1);
    expect(await verify(varve)).toMatchObject({ faults: [], erased: { events: Math.floor(day / 4) } });
  });
});

describe('checkpoints', () => {
  /** Commits that hold nothing but a claim, which is the quickest way to many. */
  async function addCommits({ server: { ledger } }: TestServer, count: number) {
    for (let done = 0; done < count; done++) {
      await ledger.write(async (draft) => {
        const subject = 'd0000000-0000-0000-0000-000000000001';
        const claim = {
          origin: 'MODELED',
          source: 'm',
          subject,
          aspect: 'origin',
          key: `${draft.commit}`,
          value: {},
        };
        await draft.record({ open: [{ ...claim, from: 0, to: 1 }], close: [] });
        await draft.seal({ kind: 'MODEL', actor: ledger.system, reason: 'One more' });
      });
    }
  }

  test('proofs hold across stored subtrees, and a ledger that was cut or rewritten is not signed', () =>
    withServer(async (varve) => {
      expect(await checkpointOf(varve)).toMatchObject({ size: 0, root: rootOf([]) });
      await addCommits(varve, 3);
      const old = await checkpointOf(varve);
      await addCommits(varve, 1021);
      const restore = await backUp(varve);
      await addCommits(varve, 3);
      const tree = await checkpointOf(varve);
      const digests = await rowsOf(varve, 'SELECT digest FROM commits ORDER BY number');
      expect(tree).toMatchObject({ size: 1027, root: rootOf(digests.map(({ digest }) => leafHash(digest))) });
      expect(await rowsOf(varve, 'SELECT width FROM subtrees ORDER BY 1')).toEqual(
        [512, 512, 1024].map((width) => ({ width })),
      );
      expect(await verify(varve)).toMatchObject({ faults: [], checked: { commits: 1027 } });

      for (const commit of [1, 512, 513, 1027]) {
        const { inclusionProof: proof } = await varve.graphql(
          `{ inclusionProof(commit: ${commit}) { ${PARTS} hashes } }`,
        );
        expect(provesInclusion(tree, proof)).toBe(true);
        expect(provesInclusion(tree, { ...proof, commit: { ...proof.commit, at: 1 } })).toBe(false);
      }
      const { consistencyProof } = await varve.graphql('{ consistencyProof(from: 3, to: 1027) { hashes } }');
      expect(provesConsistency(old, tree, consistencyProof.hashes)).toBe(true);
      for (const [query, code, message] of [
        ['inclusionProof(commit: 4, size: 3)', 'NOT_FOUND', 'no commit 4 among the first 3'],
        ['inclusionProof(commit: 1, size: 2000)', 'NOT_FOUND', 'no commit 2000'],
        ['inclusionProof(commit: "x")', 'BAD_USER_INPUT', 'commit must be a whole number'],
        ['consistencyProof(from: 0)', 'BAD_USER_INPUT', 'from: 0 is not among'],
      ])
        await expect(varve.graphql(`{ ${query} { hashes } }`)).rejects.toMatchObject(refusal(code, message));

      const notSigned = refusal('CONFLICT', 'does not extend the checkpoint last signed, of commit 1027');
      await restore();
      await expect(checkpointOf(varve)).rejects.toMatchObject(notSigned);
      expect((await verify(varve)).faults).toEqual([
        expect.stringMatching(/^commits 1025 to 1027: The ledger ends/),
      ]);
      await addCommits(varve, 4);
      await expect(checkpointOf(varve)).rejects.toMatchObject(notSigned);
      expect((await verify(varve)).faults).toEqual([
        expect.stringMatching(/^commits 1 to 1027: They are not those/),
      ]);
    }));

  test("the private key is its owner's alone, and only the public one is in the database", () =>
    withServer(async (varve) => {
      const { signingKey } = await varve.graphql('{ signingKey }');
      const secret = readFileSync(join(varve.location.dataDir, 'signing.key'), 'utf8');
      expect(statSync(join(varve.location.dataDir, 'signing.key')).mode & 0o777).toBe(0o600);
      expect(await everythingStored(varve)).not.toContain(secret.trim().split('+').slice(4).join('+'));
      expect(await everythingStored(varve)).toContain(signingKey);
    }));

  test('a setting names the key, and a file that is none stops the start', async () => {
    const [file, text] = [join(scratchFolder(), 'key'), newSigningKey('bank.example/varve')];
    const env = { VARVE_SIGNING_KEY_FILE: file };
    await expect(
      startTestServer({ env, store: { dataDir: scratchFolder(), databaseUrl: '' } }),
    ).rejects.toThrow(`VARVE_SIGNING_KEY_FILE: Cannot use ${file}`);
    writeFileSync(file, text);
    await withServer(
      async (varve) => {
        await addCommits(varve, 1);
        const { checkpoint } = await varve.graphql('{ checkpoint { note } }');
        expect(openCheckpoint(checkpoint.note, parseSigningKey(text).verifier).size).toBe(1);
        expect(statSync(`${file}.checkpoint`).size).toBe(Buffer.byteLength(checkpoint.note));
      },
      { env },
    );
  });
});
