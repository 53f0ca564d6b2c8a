import { createHash, randomUUID } from 'node:crypto';
import { signIn } from '../support/access.js';
import type { Client } from '../support/client.js';
import { freshEvents } from '../support/events.js';
import { sharedServer, withServer } from '../support/server.js';

const admin = sharedServer();
let alice: Client, bob: Client, carol: Client, dave: Client;

// Alice and Bob both model and approve, Carol approves for the risk team, and Dave only models.
beforeAll(async () => {
  const parties = ['risk', 'finance'].map((id) => ({ id, name: id }));
  await admin.apply({ model: 'teams', validFrom: '2020-01-01', parties });
  alice = await signIn(admin, 'alice', { roles: ['MODELER', 'APPROVER'] });
  bob = await signIn(admin, 'bob', { roles: ['MODELER', 'APPROVER'], parties: ['finance'] });
  carol = await signIn(admin, 'carol', { roles: ['APPROVER'], parties: ['risk'] });
  dave = await signIn(admin, 'dave', { roles: ['MODELER'] });
});

/** A model of its own, in a namespace of its own. */
function fresh() {
  const { namespace, ref } = freshEvents();
  const model = `m${randomUUID().slice(0, 8)}`;
  const file = (types: Record<string, string>, more: object = {}) => ({
    model,
    validFrom: '2026-01-01',
    datasets: Object.entries(types).map(([name, type]) => ({ namespace, name, type })),
    ...more,
  });
  const typeOf = async (name: string, at?: object) => (await admin.node(ref(name), 'type', at))?.type ?? null;
  return { namespace, ref, model, file, typeOf };
}

const call = async (client: Client, operation: string) =>
  Object.values(await client.graphql(`mutation { ${operation} }`))[0];
const show = async (client: Client, { id }: { id: string }, fields: string) =>
  (await client.graphql(`{ proposal(id: ${id}) { ${fields} } }`)).proposal;
const edit = async (client: Client, one: object, correct = false) => {
  const query = `mutation ($one: ModelEdit!, $correct: Boolean!) { editModel(edit: $one, correct: $correct) {
    commit proposal { id digest state reason } changes { kind subjectName summary } } }`;
  return (await client.graphql(query, { one, correct })).editModel;
};
const lines = ({ changes }) => changes.map((one) => `${one.kind} ${one.subjectName} ${one.summary}`).sort();
const refused = (work: Promise<unknown>, code: string, message: string | RegExp) =>
  expect(work).rejects.toMatchObject({
    code,
    message: typeof message === 'string' ? expect.stringContaining(message) : expect.stringMatching(message),
  });

describe('a proposal', () => {
  test('changes nothing until another person approves it, and the commit names them both', async () => {
    const { file, typeOf, model } = fresh();
    const before = await admin.store();
    const { commit, proposal } = await alice.submit(file({ feed: 'table' }, { reason: 'A new feed' }));
    expect([commit, await admin.store(), await typeOf('feed')]).toEqual([null, before, null]);
    expect(await typeOf('feed', { proposal: proposal.id })).toBe('table');
    const fields = `model state author submittedBy reason base conflicts { message } whyNotMe newNodes { name }
      changes { kind summary validFrom value }`;
    expect(await show(bob, proposal, fields)).toEqual({
      ...{ model, state: 'OPEN', author: 'alice', submittedBy: ['alice'], reason: 'A new feed' },
      ...{ base: before.commit, conflicts: [], whyNotMe: null, newNodes: [{ name: 'feed' }] },
      changes: [
        {
          kind: 'ADDED',
          summary: 'type table',
          validFrom: '2026-01-01T00:00:00.000000Z',
          value: { type: 'table' },
        },
      ],
    });

    const merged = await bob.approve(proposal);
    expect(merged).toEqual({
      ...{ number: String(Number(before.commit) + 1), actor: 'alice', author: 'alice', approver: 'bob' },
      ...{ reason: 'A new feed', reviewed: true, bypassedReview: false, correction: false },
      ...{ proposal: proposal.id, proposalDigest: proposal.digest },
    });
    expect(await typeOf('feed')).toBe('table');
    await refused(
      carol.approve(proposal),
      'CONFLICT',
      `already been merged by bob, as commit ${merged.number}`,
    );
    await refused(
      typeOf('feed', { proposal: proposal.id }),
      'CONFLICT',
      `was merged as commit ${merged.number}`,
    );
    expect(await typeOf('feed', { proposal: proposal.id, commit: before.commit })).toBe('table');
  });

  test('shows every edge and mapping that its summary leaves out', async () => {
    const { file, namespace } = fresh();
    const datasets = ['a', 'b'].map((id) => ({ id, namespace, name: id }));
    const mappings = [{ from: 'a.iban', to: 'b.key', rule: 'sha256', masking: true }];
    const { proposal } = await dave.submit(
      file({}, { datasets, jobs: [{ namespace, name: 'j', mappings }] }),
    );
    expect((await show(bob, proposal, 'changes { details }')).changes[0].details).toEqual([
      `a (${namespace}) → b (${namespace})`,
      `iban of a (${namespace}) → key of b (${namespace}): masking; "sha256"`,
    ]);
  });

  test('keeps its digest when applied again unchanged, and loses it on any edit', async () => {
    const { file, typeOf } = fresh();
    const withParty = { parties: [{ id: `p${randomUUID()}`, name: 'New' }] };
    const { proposal: first } = await alice.submit(file({ feed: 'table' }, withParty));
    const { updatedAt } = await show(bob, first, 'updatedAt');
    expect((await alice.submit(file({ feed: 'table' }, withParty))).proposal).toEqual(first);
    expect(await show(bob, first, 'updatedAt revision')).toEqual({ updatedAt, revision: 1 });

    const { proposal: reworded } = await alice.submit(
      file({ feed: 'table' }, { ...withParty, reason: 'Other' }),
    );
    const { proposal: edited } = await alice.submit(file({ feed: 'view' }));
    expect([reworded.id, edited.id]).toEqual([first.id, first.id]);
    for (const stale of [first, reworded])
      await refused(bob.approve(stale), 'CONFLICT', 'It has been edited');
    await refused(
      bob.approve({ ...edited, digest: edited.digest.slice(0, 11) }),
      'BAD_USER_INPUT',
      'first 12',
    );
    await bob.approve({ ...edited, digest: edited.digest.slice(0, 12) });
    expect(await typeOf('feed')).toBe('view');
  });

  test('is withdrawn when its author goes back to what is on record', async () => {
    const { file } = fresh();
    await admin.apply(file({ a: 'table' }));
    expect((await dave.submit(file({ a: 'table' }))).proposal).toBeNull();
    const { proposal } = await dave.submit(file({ a: 'table', b: 'table' }));
    expect((await dave.submit(file({ a: 'table' }))).proposal).toEqual({ ...proposal, state: 'WITHDRAWN' });
    await refused(bob.approve(proposal), 'CONFLICT', 'already been withdrawn by dave');
  });

  test("gathers its author's edits, of which a later one may build on or undo an earlier one", async () => {
    const { file, namespace, ref, typeOf } = fresh();
    const party = `p${randomUUID()}`;
    const first = await edit(
      dave,
      file({ a: 'table', b: 'table' }, { reason: 'One', parties: [{ id: party, name: 'P' }] }),
    );
    await edit(dave, file({}, { reason: 'Two', datasets: [{ namespace, name: 'a', owners: [{ party }] }] }));
    const third = await edit(dave, file({ b: 'view' }));
    expect(lines(third)).toEqual([
      `ADDED a owner ${party}`,
      'ADDED a type table',
      'ADDED b type view',
      `ADDED null team ${party}: P`,
    ]);
    expect(third.proposal).toMatchObject({ id: first.proposal.id, reason: 'One; Two' });
    expect((await edit(dave, file({ b: 'view' }))).proposal).toEqual(third.proposal);
    await refused(dave.submit(file({ c: 'table' })), 'CONFLICT', 'in the app, so a file cannot update it');

    expect(await bob.approve(third.proposal)).toMatchObject({ correction: false });
    expect(await admin.node(ref('a'), 'type owners { party { id } }')).toEqual({
      type: 'table',
      owners: [{ party: { id: party } }],
    });
    expect(await typeOf('b')).toBe('view');
  });

  test('wipes only what was asked for as a correction', async () => {
    const { file } = fresh();
    await bob.approve((await edit(dave, file({ a: 'table', b: 'table' }))).proposal);
    await refused(edit(dave, file({ a: 'view' })), 'CORRECTION_REQUIRED', 'a: type table');
    await edit(dave, file({ a: 'view' }), true);
    const { proposal } = await edit(dave, file({ c: 'view' }));
    await refused(
      edit(dave, file({ b: 'view' })),
      'CORRECTION_REQUIRED',
      /wipe 1 recorded claim[^]*b: type table/,
    );
    expect(await bob.approve(proposal)).toMatchObject({ correction: true });
  });

  test('is rejected by a reviewer with a reason, or withdrawn by its author alone', async () => {
    const { file } = fresh();
    const { proposal } = await alice.submit(file({ a: 'table' }));
    const reject = (client: Client, reason: string) =>
      call(client, `rejectProposal(id: ${proposal.id}, reason: "${reason}") { state decidedBy decision }`);
    await refused(reject(bob, ' '), 'BAD_USER_INPUT', 'must say why');
    await refused(reject(alice, 'No'), 'FORBIDDEN', 'your own');
    await refused(
      call(bob, `withdrawProposal(id: ${proposal.id}) { id }`),
      'FORBIDDEN',
      'Only its author, alice',
    );
    expect(await reject(bob, 'Wrong feed')).toEqual({
      state: 'REJECTED',
      decidedBy: 'bob',
      decision: 'Wrong feed',
    });
    await refused(carol.approve(proposal), 'CONFLICT', 'already been rejected by bob');

    const { proposal: next } = await alice.submit(file({ a: 'table' }));
    expect(next.id).not.toBe(proposal.id);
    expect(await call(alice, `withdrawProposal(id: ${next.id}) { state }`)).toEqual({ state: 'WITHDRAWN' });
    await refused(bob.approve({ ...next, id: '999999' }), 'NOT_FOUND', 'There is no proposal 999999');
  });

  test('is listed by state, by model and for whom it waits, a page at a time', async () => {
    const { file, model } = fresh();
    const ids: string[] = [];
    for (const author of [dave, alice, bob])
      ids.push((await author.submit(file({ a: 'table' }))).proposal.id);
    const list = async (client: Client, filter: string, after?: string): Promise<string[]> => {
      const query = `query ($after: String) { proposals(model: "${model}", first: 1, after: $after ${filter}) { items { id } nextCursor } }`;
      const { items, nextCursor } = (await client.graphql(query, { after })).proposals;
      return [...(nextCursor ? await list(client, filter, nextCursor) : []), ...items.map(({ id }) => id)];
    };
    expect(await list(dave, '')).toEqual(ids);
    expect(await list(alice, 'waitsForMe: true')).toEqual([ids[0], ids[2]]);
    expect(await list(bob, 'waitsForMe: true')).toEqual([ids[0], ids[1]]);
    expect(await list(dave, 'waitsForMe: true')).toEqual([]);
    await call(dave, `withdrawProposal(id: ${ids[0]}) { id }`);
    expect(await list(dave, 'state: WITHDRAWN')).toEqual([ids[0]]);
    expect(await list(bob, 'waitsForMe: true')).toEqual([ids[1]]);
  });
});

describe('a base that has changed', () => {
  test('is no conflict where the effect is the same, even within one model', async () => {
    const { file, typeOf } = fresh();
    const [one, other] = [await edit(dave, file({ a: 'table' })), await edit(alice, file({ b: 'view' }))];
    await admin.send(freshEvents().run({ job: 'job', at: '2026-01-01', outputs: ['x'] }));
    await bob.approve(other.proposal);
    await bob.approve(one.proposal);
    expect([await typeOf('a'), await typeOf('b')]).toEqual(['table', 'view']);
  });

  test('is a conflict that names the claims and their commits, until the author refreshes', async () => {
    const { file, typeOf } = fresh();
    const march = { validFrom: '2026-03-01' };
    await admin.apply(file({ a: 'table' }));
    const { proposal } = await dave.submit(file({ a: 'table', b: 'table' }, march));
    const { commit: addsC } = await admin.apply(file({ a: 'table', c: 'table' }));
    const { commit: addsB } = await admin.apply(file({ a: 'table', b: 'table', c: 'table' }));
    const conflicts = [
      { commit: addsB, message: `Since commit ${addsB} it would no longer add: type table (b)` },
      { commit: addsC, message: `Since commit ${addsC} it would now also end: type table (c)` },
    ];
    expect((await show(bob, proposal, 'conflicts { commit message }')).conflicts).toEqual(conflicts);
    await expect(bob.approve(proposal)).rejects.toMatchObject({ code: 'CONFLICT', conflicts });
    await expect(admin.approve(proposal, true)).rejects.toMatchObject({ code: 'CONFLICT', conflicts });
    await refused(typeOf('a', { proposal: proposal.id }), 'CONFLICT', conflicts[1].message);

    const refresh = `refreshProposal(id: ${proposal.id}) { proposal { id digest } changes { kind subjectName summary } }`;
    await refused(call(bob, refresh), 'FORBIDDEN', 'Only its author, dave');
    const refreshed = await call(dave, refresh);
    expect(lines(refreshed)).toEqual(['ENDED c type table']);
    await refused(bob.approve(proposal), 'CONFLICT', 'It has been edited');
    await bob.approve(refreshed.proposal);
    expect([await typeOf('c', { asOf: '2026-02-01' }), await typeOf('c')]).toEqual(['table', null]);
  });

  test('never turns a change into a correction unasked', async () => {
    const { file } = fresh();
    const { proposal } = await dave.submit(file({ a: 'table' }));
    await admin.apply(file({ b: 'table' }));
    await refused(bob.approve(proposal), 'CONFLICT', 'it would now also wipe: type table (b)');
    await refused(
      call(dave, `refreshProposal(id: ${proposal.id}) { model }`),
      'CORRECTION_REQUIRED',
      'b: type table',
    );
    const refreshed = await call(
      dave,
      `refreshProposal(id: ${proposal.id}, correct: true) { proposal { id digest } }`,
    );
    expect(await bob.approve(refreshed.proposal)).toMatchObject({ correction: true });
  });

  test('is a conflict where a definition has ended or the model has gone to the other route', async () => {
    const [{ file, namespace }, glossary] = [fresh(), fresh()];
    const terms = [{ id: glossary.model, name: 'T', definition: 'D' }];
    await admin.apply(glossary.file({}, { terms }));
    const { proposal } = await dave.submit(
      file({}, { datasets: [{ namespace, name: 'a', terms: [glossary.model] }] }),
    );
    await admin.apply(fresh().file({ x: 'table' }));
    const { commit } = await admin.apply(glossary.file({}, { terms, validTo: '2026-05-31' }));
    for (const later of [fresh(), fresh()]) await admin.apply(later.file({ x: 'table' }));
    await refused(
      bob.approve(proposal),
      'CONFLICT',
      new RegExp(`Since commit ${commit} it is invalid: datasets.0..terms.0.: .* not defined on 2026-06-01`),
    );
    await refused(call(dave, `refreshProposal(id: ${proposal.id}) { model }`), 'CONFLICT', 'Mend the file');

    const other = fresh();
    const { proposal: inFiles } = await dave.submit(other.file({ a: 'table' }));
    const { number } = await bob.approve((await edit(alice, other.file({ b: 'table' }))).proposal);
    await refused(
      bob.approve(inFiles),
      'CONFLICT',
      new RegExp(`Since commit ${number} .* is kept in the app`),
    );
  });

  test('lets one of two conflicting approvals at once win, and tells the other why', async () => {
    const { file, typeOf } = fresh();
    const proposals = [
      (await dave.submit(file({ a: 'table' }))).proposal,
      (await alice.submit(file({ a: 'view' }))).proposal,
    ];
    const results = await Promise.allSettled([bob.approve(proposals[0]), carol.approve(proposals[1])]);
    const won = results.findIndex(({ status }) => status === 'fulfilled');
    expect(await typeOf('a')).toBe(['table', 'view'][won]);
    expect(results[1 - won].reason.message).toContain(
      `Since commit ${results[won].value.number} it would now also wipe`,
    );
  });
});

describe('nobody gets a change in alone', () => {
  test('by a dry run, the app, a bypass, the setting, a rebuild or a replay', async () => {
    const { file, model } = fresh();
    const before = await admin.store();
    expect(await alice.submit(file({ a: 'table' }), { dryRun: true })).toMatchObject({
      commit: null,
      proposal: null,
    });
    expect(
      (await alice.graphql(`{ proposals(model: "${model}") { items { id } } }`)).proposals.items,
    ).toEqual([]);
    await refused(alice.apply(file({ a: 'table' })), 'FORBIDDEN', 'Only an administrator can bypass review');
    const bypass = `editModel(edit: { model: "${model}", validFrom: "2026-01-01" }, bypassReview: true) { commit }`;
    await refused(call(alice, bypass), 'FORBIDDEN', 'Only an administrator');
    const { commit, proposal } = await edit(alice, file({ a: 'table' }));
    expect(commit).toBeNull();
    await refused(alice.approve(proposal), 'FORBIDDEN', 'is your own');
    await refused(alice.approve(proposal, true), 'FORBIDDEN', 'Only an administrator');
    await refused(dave.approve(proposal), 'FORBIDDEN', 'approver');
    for (const operation of [
      'setReview(required: false, reason: "x") { commit }',
      'rebuild { commits }',
      'replayRejects { accepted }',
    ])
      await refused(call(alice, operation), 'FORBIDDEN', 'administrator');
    await refused(
      alice.submit(file({}, { model: '(settings)' })),
      'INVALID_MODEL',
      'model: may hold letters',
    );
    expect(await admin.store()).toEqual(before);
  });

  test('with two keys or a pipeline', async () => {
    const { file } = fresh();
    const pipeline = await signIn(admin, 'ci', { roles: ['MODELER'], actsFor: 'alice' });
    const { proposal } = await pipeline.submit(file({ a: 'table' }));
    const selves = [alice, await signIn(admin, 'alice')];
    for (const self of selves) await refused(self.approve(proposal), 'FORBIDDEN', 'is your own');
    const bobs = await signIn(admin, 'ci', { actsFor: 'bob' });
    await refused(bobs.approve(proposal), 'FORBIDDEN', 'approver');

    expect((await alice.submit(file({ a: 'table' }))).proposal).toEqual(proposal);
    await pipeline.submit(file({ a: 'table' }));
    expect(await show(bob, proposal, 'author submittedBy')).toEqual({
      author: 'alice',
      submittedBy: ['ci', 'alice'],
    });
    const merged = await bob.approve(proposal);
    expect(merged).toMatchObject({ actor: 'ci', author: 'alice', approver: 'bob' });

    const { prisma } = admin.server.ledger;
    const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex');
    const sha = (text: string) => createHash('sha256').update(text).digest('hex');
    const digestOf = async (name: string) =>
      sha(hex((await prisma.principal.findUniqueOrThrow({ where: { name } })).salt!) + name);
    const number = Number(merged.number);
    const [previous, row] = await prisma.commit.findMany({
      where: { number: { in: [number - 1, number] } },
      orderBy: { number: 'asc' },
    });
    const written = await prisma.claim.findMany({ where: { recordedFrom: number }, orderBy: { id: 'asc' } });
    const named = await prisma.node.findMany({ where: { firstCommit: number }, orderBy: { id: 'asc' } });
    expect(JSON.parse(row.details)).toEqual({
      queryRules: 2,
      names: sha(named.map(({ id }) => id).join('\n')),
      author: await digestOf('alice'),
      model: file({}).model,
      proposal: Number(proposal.id),
      proposalDigest: proposal.digest,
    });
    const parts = [
      hex(previous.digest),
      await digestOf('ci'),
      await digestOf('bob'),
      sha(hex(row.reasonSalt!) + row.reason),
      row.details,
    ];
    const lists = ['', written.map(({ digest }) => hex(digest)).join(''), ''].map(sha);
    expect(hex(row.digest)).toBe(
      sha(JSON.stringify(['commit', number, Number(row.at), 'MODEL', ...parts, ...lists])),
    );
  });

  test("by editing someone else's proposal", async () => {
    const { file, typeOf } = fresh();
    const { proposal: daves } = await edit(dave, file({ a: 'table' }));
    const { proposal: bobs } = await edit(bob, file({ b: 'table' }));
    await refused(bob.approve(bobs), 'FORBIDDEN', 'is your own');
    await refused(bob.approve({ ...daves, digest: bobs.digest }), 'CONFLICT', 'is not the digest');
    await bob.approve(daves);
    expect([await typeOf('a'), await typeOf('b')]).toEqual(['table', null]);
  });

  test('or past the maintainers, by changing or dropping them', async () => {
    const { file } = fresh();
    const { proposal: first } = await dave.submit(file({ a: 'table' }, { maintainers: ['risk'] }));
    const { proposal: earlier } = await alice.submit(
      file({ a: 'table', b: 'table' }, { maintainers: ['risk'] }),
    );
    await bob.approve(first);
    await refused(bob.approve(earlier), 'FORBIDDEN', 'Only members of risk');
    for (const maintainers of [undefined, ['risk', 'finance'], ['finance']]) {
      const { proposal } = await dave.submit(file({ a: 'table' }, { maintainers }));
      expect(await show(bob, proposal, 'maintainers whyNotMe')).toEqual({
        maintainers: ['risk'],
        whyNotMe: expect.stringContaining('Only members of risk'),
      });
      await refused(bob.approve(proposal), 'FORBIDDEN', 'Only members of risk');
      await refused(admin.approve(proposal), 'FORBIDDEN', /Only members of risk.*--bypass-review/);
      await refused(
        call(bob, `rejectProposal(id: ${proposal.id}, reason: "No") { id }`),
        'FORBIDDEN',
        'risk',
      );
    }
    await carol.approve((await dave.submit(file({ a: 'table' }, { maintainers: ['finance'] }))).proposal);
    const { proposal } = await dave.submit(file({ a: 'table' }));
    await refused(carol.approve(proposal), 'FORBIDDEN', 'Only members of finance');
    await bob.approve(proposal);
  });

  test('and a proposal does not outlive the rights of its author', async () => {
    const { file, namespace } = fresh();
    const erin = await signIn(admin, 'erin', { roles: ['MODELER'] });
    const { proposal } = await erin.submit(file({ a: 'table' }));
    await call(admin, 'revokeRoles(principal: "erin", roles: [MODELER]) { commit }');
    await refused(bob.approve(proposal), 'CONFLICT', 'erin does not have the modeler role');
    await signIn(admin, 'erin', { roles: ['MODELER'], namespaces: ['elsewhere://*'] });
    await refused(bob.approve(proposal), 'CONFLICT', `this changes a (${namespace})`);
  });

  test('but for an administrator, on the record', async () => {
    const { file } = fresh();
    const bypassed = { actor: 'admin', approver: null, reviewed: false, bypassedReview: true };
    const { commit, proposal } = await admin.submit(file({ a: 'table' }));
    expect(commit).toBeNull();
    await refused(
      admin.approve(proposal),
      'FORBIDDEN',
      'someone else must review it. An administrator who works alone can bypass review',
    );
    expect(await admin.approve(proposal, true)).toMatchObject({
      ...bypassed,
      author: 'admin',
      proposal: proposal.id,
    });
    const { proposal: daves } = await dave.submit(file({ a: 'table', b: 'table' }));
    expect(await admin.approve(daves, true)).toMatchObject({ ...bypassed, author: 'dave' });
    await admin.apply(file({ a: 'table', b: 'table', c: 'table' }));
    const { commits } = await admin.graphql(
      '{ commits(first: 1) { items { actor approver reviewed bypassedReview } } }',
    );
    expect(commits.items).toEqual([bypassed]);
  });
});

test('the setting turns review off and on, as commits', async () => {
  const { file } = fresh();
  const set = async (required: boolean) =>
    (await call(admin, `setReview(required: ${required}, reason: "Migration") { commit }`)).commit;
  expect(await set(true)).toBeNull();
  const off = await set(false);
  const { commit, proposal } = await dave.submit(file({ a: 'table' }));
  const on = await set(true);
  expect([Number(commit), proposal]).toEqual([Number(off) + 1, null]);
  const answer = await dave.graphql(`{ now: reviewRequired then: reviewRequired(at: { commit: ${commit} })
    commits(first: 2) { items { number kind actor reason reviewed bypassedReview } } }`);
  expect(answer).toMatchObject({ now: true, then: false });
  expect(answer.commits.items).toMatchObject([
    { number: on, kind: 'SETTING', actor: 'admin', reason: 'Turn review on: Migration' },
    { kind: 'MODEL', actor: 'dave', reviewed: false, bypassedReview: false },
  ]);
  expect((await dave.submit(file({ a: 'table', b: 'table' }))).commit).toBeNull();
});

test('with no credentials a change applies at once, as unreviewed', () =>
  withServer(
    async (varve) => {
      expect(await varve.submit(fresh().file({ a: 'table' }))).toMatchObject({ commit: '1', proposal: null });
      const { commits } = await varve.graphql('{ commits { items { reviewed bypassedReview } } }');
      expect(commits.items).toEqual([{ reviewed: false, bypassedReview: false }]);
    },
    { open: true },
  ));

describe('a modeler limited to namespaces', () => {
  const [inside, outside] = [
    { namespace: 'mine://a', name: 'in' },
    { namespace: 'theirs://b', name: 'out' },
  ];
  const job = { namespace: 'mine://jobs', name: 'job' };
  const datasets = [
    { id: 'in', ...inside },
    { id: 'out', ...outside },
  ];
  const shared = {
    model: 'shared',
    validFrom: '2026-01-01',
    terms: [{ id: 'used', name: 'Used', definition: 'One' }],
  };
  let frank: Client;
  beforeAll(async () => {
    frank = await signIn(admin, 'frank', { roles: ['MODELER'], namespaces: ['mine://*'] });
    await admin.apply(shared);
    await admin.apply({
      model: 'theirs',
      validFrom: '2026-01-01',
      datasets: [{ ...outside, fields: [{ name: 'f', terms: ['used'] }] }],
    });
  });
  const theirs = { model: 'theirs', datasets: [{ ...outside, fields: [{ name: 'f', terms: ['used'] }] }] };

  test('may read from anywhere, and define what nobody else uses', async () => {
    const own = [
      { id: 'in', ...inside, owners: ['risk'], fields: [{ name: 'g', terms: ['own'] }] },
      datasets[1],
    ];
    const terms = [{ id: 'own', name: 'Own', definition: 'Mine' }];
    const jobs = [{ ...job, mappings: [{ from: 'out.f', to: 'in.g' }] }];
    await bob.approve(
      (
        await frank.submit(
          fresh().file(
            {},
            {
              datasets: own,
              jobs,
              terms,
              namespaces: [{ namespace: inside.namespace, owners: ['risk'] }],
              maintainers: ['risk'],
            },
          ),
        )
      ).proposal,
    );
    expect((await admin.upstream(inside)).pairs).toEqual(['out > in']);
  });

  test.each([
    ['a dataset', { datasets: [{ ...outside, type: 'table' }] }, 'this changes out (theirs://b)'],
    ['an output', { datasets, jobs: [{ ...job, inputs: ['in'], outputs: ['out'] }] }, 'out (theirs://b)'],
    [
      'a mapping',
      { datasets, jobs: [{ ...job, mappings: [{ from: 'in.a', to: 'out.b' }] }] },
      'out (theirs://b)',
    ],
    ['a job', { datasets, jobs: [{ ...outside, outputs: ['in'] }] }, 'out (theirs://b)'],
    ['an alias', { datasets: [{ ...inside, sameAs: ['out'] }, datasets[1]] }, 'out (theirs://b)'],
    ['a suppression', { datasets, suppress: [{ from: 'in', to: 'out', reason: 'No' }] }, 'out (theirs://b)'],
    ['an undone alias', { datasets, suppress: [{ alias: ['in', 'out'], reason: 'No' }] }, 'out (theirs://b)'],
    [
      "a namespace's owner",
      { namespaces: [{ namespace: outside.namespace, owners: ['risk'] }] },
      'the namespace theirs://b',
    ],
    ['a handover', { handovers: [{ from: 'risk', to: 'finance', on: '2026-07-01' }] }, 'a handover'],
    ["a producer's name for a party", { parties: [{ id: 'new', name: 'New', knownAs: ['ops'] }] }, 'knownAs'],
    ['naming rules', { naming: [{ namespace: 'mine://*', case: 'lower' }] }, 'naming rules'],
    [
      "the end of a field's term",
      { model: 'theirs', datasets: [{ ...outside, fields: ['f'] }] },
      'out (theirs://b)',
    ],
    [
      "another model's maintainers",
      { ...theirs, maintainers: ['finance'] },
      'the maintainers of a model that speaks of out',
    ],
    [
      'a shared term',
      { model: 'shared', terms: [{ ...shared.terms[0], definition: 'Two' }] },
      'used by out (theirs://b)',
    ],
  ])('is refused %s outside them', async (_, parts, message) => {
    const file = { model: 'franks', validFrom: '2026-06-01', ...parts };
    for (const dryRun of [true, false]) {
      await refused(frank.submit(file, { dryRun }), 'FORBIDDEN', 'frank may model only in mine://*, and ');
      await refused(frank.submit(file, { dryRun }), 'FORBIDDEN', message);
    }
  });
});
