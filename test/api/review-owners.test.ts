import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { refusal, signIn } from '../support/access.js';
import type { Client } from '../support/client.js';
import { sharedServer, withServer } from '../support/server.js';

const admin = sharedServer();
let olga: Client, oscar: Client, rita: Client, max: Client;
const validFrom = '2026-01-01';
const NEXT_YEAR = `${new Date().getFullYear() + 1}-07-01`;

// Olga and Oscar are outsiders of the lending team. Rita is of the report's owner, and Max of its model's maintainers.
beforeAll(async () => {
  const parties = ['regrep', 'lending', 'office'].map((id) => ({ id, name: id }));
  await admin.apply({ model: 'teams', validFrom: '2020-01-01', parties });
  const member = (name: string, party: string) =>
    signIn(admin, name, { roles: ['MODELER', 'APPROVER'], parties: [party] });
  olga = await member('olga', 'lending');
  oscar = await member('oscar', 'lending');
  rita = await member('rita', 'regrep');
  max = await member('max', 'office');
});

function fresh() {
  const id = randomUUID().slice(0, 8);
  const namespace = `r://${id}`;
  const report = { namespace, name: 'F18' };
  const other = { namespace: `l://${id}`, name: 'other' };
  const home = (entry: object = { owners: ['regrep'] }, more: object = {}) => ({
    model: `home-${id}`,
    validFrom,
    datasets: [{ ...report, type: 'report', fields: ['amount'], ...entry }],
    ...more,
  });
  const side = (more: object, name = 'side') => ({ model: `${name}-${id}`, validFrom, ...more });
  const joinByEvent = () =>
    admin.send({
      eventTime: '2026-02-01T00:00:00Z',
      dataset: { ...other, facets: { symlinks: { identifiers: [{ ...report, type: 'TABLE' }] } } },
    });
  return { id, namespace, report, other, home, side, joinByEvent };
}

const required = async ({ id }: { id: string }) =>
  (await admin.graphql(`{ proposal(id: ${id}) { requiredApprovals { parties approvedBy } } }`)).proposal
    .requiredApprovals;
const waitsFor = async (client: Client, { id }: { id: string }) =>
  (await client.graphql('{ proposals(waitsForMe: true) { items { id } } }')).proposals.items.some(
    (one) => one.id === id,
  );

test('two outsiders cannot take a maintained report through a second model', () =>
  withServer(async (own) => {
    const file = (name: string) =>
      readFileSync(`test/fixtures/cases/assurance/second-model-takes-report/${name}.yaml`, 'utf8');
    await own.apply(file('model'));
    const author = await signIn(own, 'author', { roles: ['MODELER'], parties: ['lending'] });
    const friend = await signIn(own, 'friend', { roles: ['APPROVER'], parties: ['lending'] });
    const maintainer = await signIn(own, 'maintainer', { roles: ['APPROVER'], parties: ['regrep'] });
    const { proposal } = await author.submit(file('side'));
    await expect(friend.approve(proposal)).rejects.toMatchObject(
      refusal('FORBIDDEN', 'Only members of regrep review a change to who answers for F18.'),
    );
    expect([await waitsFor(friend, proposal), await waitsFor(maintainer, proposal)]).toEqual([false, true]);
    expect(await maintainer.approve(proposal)).toMatchObject({ approver: 'maintainer' });
  }));

type Route = (world: ReturnType<typeof fresh>) => Promise<object>;
const taken = { owners: ['lending'] };
const IN_TURN = [
  { party: 'lending', validTo: '2026-02-28' },
  { party: 'regrep', validFrom: '2026-03-01' },
];
const prolonged = { owners: [{ party: 'lending', validTo: '2026-05-31' }] };

test.each<[string, Route]>([
  [
    'from a later date',
    async ({ home, side, report }) => {
      await admin.apply(home());
      return side({ validFrom: NEXT_YEAR, datasets: [{ ...report, ...taken }] });
    },
  ],
  [
    'for a period that is over',
    async ({ home, side, report }) => {
      await admin.apply(home());
      return side({ datasets: [{ ...report, ...taken, validTo: '2026-02-01' }] });
    },
  ],
  [
    'by prolonging a past time in which they owned it',
    async ({ home, side, report }) => {
      await admin.apply(home({ owners: IN_TURN }));
      return side({ datasets: [{ ...report, ...prolonged }] });
    },
  ],
  [
    'by prolonging a past time in which they owned its namespace',
    async ({ home, side, report, namespace }) => {
      await admin.apply(home({}, { namespaces: [{ namespace, owners: IN_TURN }] }));
      return side({ datasets: [{ ...report, ...prolonged }] });
    },
  ],
  [
    'by prolonging that time for one field',
    async ({ home, side, report }) => {
      await admin.apply(home({ owners: IN_TURN }));
      return side({ datasets: [{ ...report, fields: [{ name: 'amount', ...prolonged }] }] });
    },
  ],
  [
    'by prolonging that time under another of its names',
    async ({ home, side, report, other }) => {
      await admin.apply(home({ owners: IN_TURN }));
      const alias = { ...other, owners: [IN_TURN[0]], sameAs: [{ dataset: report }] };
      await admin.apply(side({ datasets: [alias] }, 'first'));
      return side({ datasets: [{ ...other, ...prolonged }] });
    },
  ],
  [
    'in its own model, where that has no maintainers',
    async ({ home }) => {
      await admin.apply(home());
      return home(taken, { validFrom: '2026-02-01' });
    },
  ],
  [
    'by ending its owner',
    async ({ home }) => {
      await admin.apply(home());
      return home({}, { validFrom: '2026-02-01' });
    },
  ],
  [
    'by becoming the maintainers of its model',
    async ({ home }) => {
      await admin.apply(home());
      return home(undefined, { maintainers: ['lending'] });
    },
  ],
  [
    'by naming the same owner in a model that they maintain',
    async ({ home, side, report }) => {
      await admin.apply(home());
      return side({ maintainers: ['lending'], datasets: [{ ...report, owners: ['regrep'] }] });
    },
  ],
  [
    'by a field',
    async ({ home, side, report }) => {
      await admin.apply(home());
      return side({ datasets: [{ ...report, fields: [{ name: 'amount', ...taken }] }] });
    },
  ],
  [
    'by a handover',
    async ({ home, side, id }) => {
      await admin.apply(home({ owners: ['regrep', id] }, { parties: [{ id, name: id }] }));
      return side({ handovers: [{ from: id, to: 'lending', on: '2026-03-01' }] });
    },
  ],
  [
    'by an alias',
    async ({ home, side, report, other }) => {
      await admin.apply(home());
      return side({ datasets: [{ ...other, ...taken, sameAs: [{ dataset: report }] }] });
    },
  ],
  [
    'by an alias whose field has an owner',
    async ({ home, side, report, other }) => {
      await admin.apply(home());
      await admin.apply(side({ datasets: [{ ...other, fields: [{ name: 'amount', ...taken }] }] }, 'first'));
      return side({ datasets: [{ ...other, sameAs: [{ dataset: report }] }] });
    },
  ],
  [
    'by owning a name that becomes its alias later',
    async ({ home, side, report, other }) => {
      await admin.apply(home());
      await admin.apply(
        side({ validFrom: NEXT_YEAR, datasets: [{ ...other, sameAs: [{ dataset: report }] }] }, 'first'),
      );
      return side({ datasets: [{ ...other, ...taken }] });
    },
  ],
  [
    "by owning the namespace of an event's alias",
    async ({ home, side, namespace, other, joinByEvent }) => {
      await admin.apply(home({}, { namespaces: [{ namespace, owners: ['regrep'] }] }));
      await joinByEvent();
      return side({ namespaces: [{ namespace: other.namespace, ...taken }] });
    },
  ],
  [
    "by calling an event's alias a report",
    async ({ home, side, other, joinByEvent }) => {
      await admin.apply(home());
      await admin.apply(side({ datasets: [{ ...other, ...taken }] }, 'first'));
      await joinByEvent();
      return side({ datasets: [{ ...other, type: 'report' }] });
    },
  ],
  [
    'by overriding the owner of its namespace',
    async ({ home, side, report, namespace }) => {
      await admin.apply(home({}, { namespaces: [{ namespace, owners: ['regrep'] }] }));
      return side({ datasets: [{ ...report, ...taken }] });
    },
  ],
  [
    'by owning its namespace, where it is maintained and unowned',
    async ({ home, side, namespace }) => {
      await admin.apply(home({}, { maintainers: ['regrep'] }));
      return side({ namespaces: [{ namespace, ...taken }] });
    },
  ],
  [
    'by the name that a producer gives its owner',
    async ({ home, side, report, namespace, id }) => {
      await admin.apply(home({}, { namespaces: [{ namespace, owners: ['regrep'] }] }));
      const facets = { ownership: { owners: [{ name: `team:${id}` }] } };
      await admin.send({ eventTime: '2026-02-01T00:00:00Z', dataset: { ...report, facets } });
      return side({ parties: [{ id, name: id, knownAs: [`team:${id}`] }] });
    },
  ],
  [
    'by saying that it was renamed',
    async ({ home, side, report, other }) => {
      await admin.apply(home());
      return side({ datasets: [{ ...other, renamedFrom: [{ dataset: report, validFrom: '2026-05-01' }] }] });
    },
  ],
  [
    'by saying that their own dataset was renamed to it',
    async ({ home, side, report, other }) => {
      await admin.apply(home());
      await admin.apply(side({ datasets: [{ ...other, ...taken }] }, 'first'));
      return side({ datasets: [{ ...report, renamedFrom: [{ dataset: other, validFrom: '2026-05-01' }] }] });
    },
  ],
  [
    'by a naming rule',
    async ({ home, side, namespace, other }) => {
      await admin.apply(home());
      return side({
        naming: [{ namespace, toNamespace: other.namespace }],
        namespaces: [{ namespace: other.namespace, ...taken }],
      });
    },
  ],
])('outsiders cannot change who answers for a report %s', async (_, route) => {
  const { proposal } = await olga.submit(await route(fresh()));
  await expect(oscar.approve(proposal)).rejects.toMatchObject(
    refusal('FORBIDDEN', 'regrep review a change to who answers for F18'),
  );
  expect(await rita.approve(proposal)).toMatchObject({ approver: 'rita' });
});

test('an edit in the app and an import are held to the same rule', async () => {
  const { home, side, report, namespace, id } = fresh();
  await admin.apply(home());
  const edit = side({ datasets: [{ ...report, owners: [{ party: 'lending' }] }] });
  const { editModel } = await olga.graphql(
    'mutation ($edit: ModelEdit!) { editModel(edit: $edit) { proposal { id digest } } }',
    { edit },
  );
  expect(await required(editModel.proposal)).toEqual([{ parties: ['regrep'], approvedBy: null }]);

  const files = [{ name: 'owners.csv', content: Buffer.from('Table,Owner\nF18,lending').toString('base64') }];
  const { importSheets } = await olga.graphql(
    `mutation ($files: [SheetFile!]!, $model: String!, $namespace: String) {
      importSheets(files: $files, model: $model, namespace: $namespace, validFrom: "${validFrom}") { result { proposal { id } } }
    }`,
    { files, model: `sheet-${id}`, namespace },
  );
  expect(await required(importSheets.result.proposal)).toEqual([{ parties: ['regrep'], approvedBy: null }]);
});

test('what moves no owner needs nobody in particular', async () => {
  const { home, side, report, other, namespace, joinByEvent } = fresh();
  await admin.apply(home(undefined, { maintainers: ['office'] }));
  const steward = { ...report, description: 'Quarterly', owners: [{ party: 'lending', role: 'steward' }] };
  const { proposal } = await olga.submit(
    side({ datasets: [steward, { ...other, ...taken }], namespaces: [{ namespace, ...taken }] }),
  );
  expect(await required(proposal)).toEqual([]);
  await oscar.approve(proposal);

  await joinByEvent();
  const suppress = [{ alias: [other, report], reason: 'Not the same' }];
  expect(await required((await max.submit(side({ suppress }, 'parting'))).proposal)).toEqual([]);
});

test('an owner who proposes has agreed, unless the model that names it has maintainers', async () => {
  const open = fresh();
  await admin.apply(open.home());
  await oscar.approve((await rita.submit(open.side({ datasets: [{ ...open.report, ...taken }] }))).proposal);

  const kept = fresh();
  await admin.apply(kept.home(undefined, { maintainers: ['office'] }));
  const { proposal } = await rita.submit(kept.side({ datasets: [{ ...kept.report, ...taken }] }));
  expect(await required(proposal)).toEqual([{ parties: ['office', 'regrep'], approvedBy: null }]);
  await max.approve(proposal);
});

describe('a change that needs two teams', () => {
  async function proposed() {
    const { home, side, report, other } = fresh();
    await admin.apply(home());
    const file = (more: object[], reason = 'Share it') =>
      side({ maintainers: ['lending'], reason, datasets: [{ ...other, type: 'table' }, ...more] });
    await admin.apply(file([]));
    const propose = async (reason?: string) =>
      (await olga.submit(file([{ ...report, ...taken }], reason))).proposal;
    return { proposal: await propose(), propose };
  }

  test('is merged by the last of them, and the commit names both', async () => {
    const { proposal } = await proposed();
    expect(await rita.approve(proposal)).toBeNull();
    expect(await required(proposal)).toEqual([
      { parties: ['lending'], approvedBy: null },
      { parties: ['regrep'], approvedBy: 'rita' },
    ]);
    await expect(rita.approve(proposal)).rejects.toMatchObject(
      refusal('FORBIDDEN', 'You have approved it for regrep. Only members of lending'),
    );
    const colleague = await signIn(admin, 'colleague', { roles: ['APPROVER'], parties: ['regrep'] });
    await expect(colleague.approve(proposal)).rejects.toMatchObject(
      refusal('FORBIDDEN', 'rita has approved it for regrep. Only members of lending'),
    );
    await oscar.approve(proposal);
    const { commits } = await admin.graphql('{ commits(first: 1) { items { approver earlierApprovers } } }');
    expect(commits.items).toEqual([{ approver: 'oscar', earlierApprovers: ['rita'] }]);
  });

  test('loses an approval when it is edited, or the approver leaves the team', async () => {
    const { proposal, propose } = await proposed();
    const leaver = await signIn(admin, 'leaver', { roles: ['APPROVER'], parties: ['regrep'] });
    await rita.approve(proposal);
    const edited = await propose('Another reason');
    expect((await required(edited))[1].approvedBy).toBeNull();

    await leaver.approve(edited);
    await admin.graphql('mutation { leaveParties(principal: "leaver", parties: ["regrep"]) { commit } }');
    expect(await oscar.approve(edited)).toBeNull();
    expect(await rita.approve(edited)).toMatchObject({ approver: 'rita' });
  });
});
