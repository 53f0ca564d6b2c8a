import { readFileSync } from 'node:fs';
import {
  buildSchema,
  getNamedType,
  type GraphQLField,
  type GraphQLInputType,
  isEnumType,
  isInputObjectType,
  isLeafType,
  isListType,
  isNonNullType,
  isRequiredArgument,
  isRequiredInputField,
  parse,
} from 'graphql';
import request from 'supertest';
import { administrator, ROLES } from '#access';
import { authorize } from '../../apps/server/src/graphql/allow.js';
import { MARQUEZ_PATHS } from '../../apps/server/src/marquez/paths.js';
import { signIn } from '../support/access.js';
import type { Client } from '../support/client.js';
import { sharedServer } from '../support/server.js';

const ADMINISTRATOR: string[] = [];
const READERS = ['VIEWER', 'MODELER', 'APPROVER'];
const SIGNED_IN = [...ROLES, 'no role'];

/** Who may call each operation, besides an administrator. A new operation needs a line here. */
const OPERATIONS: Record<string, string[]> = {
  acceptBlindSpot: ['MODELER'],
  accessHistory: READERS,
  addMaintenance: ADMINISTRATOR,
  alertTargets: ADMINISTRATOR,
  applyModel: ['MODELER'],
  applyScan: ['MODELER'],
  approveProposal: ['APPROVER'],
  attest: READERS,
  checkpoint: READERS,
  backdatedCommits: READERS,
  commitClaims: READERS,
  commits: READERS,
  consistencyProof: READERS,
  coverage: READERS,
  criticalElements: READERS,
  diagram: READERS,
  deliveries: ADMINISTRATOR,
  diagnosis: READERS,
  diff: READERS,
  discardRejects: ADMINISTRATOR,
  edgeEvidence: READERS,
  editModel: ['MODELER'],
  erase: ADMINISTRATOR,
  events: READERS,
  expireEvents: ADMINISTRATOR,
  facets: READERS,
  fallout: READERS,
  filing: READERS,
  filings: READERS,
  findings: READERS,
  grantRoles: ADMINISTRATOR,
  health: READERS,
  healthFindings: READERS,
  healthSettings: READERS,
  history: READERS,
  holdings: READERS,
  impact: READERS,
  importSheets: ['MODELER'],
  inclusionProof: READERS,
  intakeSeries: READERS,
  issueKey: ADMINISTRATOR,
  joinParties: ADMINISTRATOR,
  journey: READERS,
  keys: ADMINISTRATOR,
  leaveParties: ADMINISTRATOR,
  lineage: READERS,
  linkSignIn: ADMINISTRATOR,
  me: SIGNED_IN,
  modelFile: READERS,
  models: READERS,
  node: READERS,
  nodeHealth: READERS,
  openLineageEvents: READERS,
  parties: READERS,
  party: READERS,
  policies: READERS,
  policy: READERS,
  policyReach: READERS,
  principals: READERS,
  proposal: READERS,
  proposals: READERS,
  rebuild: ADMINISTRATOR,
  recordFiling: READERS,
  refreshProposal: ['MODELER'],
  reject: ADMINISTRATOR,
  rejectProposal: ['APPROVER'],
  rejects: ADMINISTRATOR,
  removeAlertTarget: ADMINISTRATOR,
  removeFloor: ADMINISTRATOR,
  removeMaintenance: ADMINISTRATOR,
  replayRejects: ADMINISTRATOR,
  reports: READERS,
  resolveRestatement: READERS,
  voidFiling: READERS,
  resolveUpgrade: READERS,
  retentionDays: READERS,
  retireUnseenEdges: ['MODELER'],
  reviewRequired: READERS,
  resumeKey: ADMINISTRATOR,
  revokeKey: ADMINISTRATOR,
  revokeRoles: ADMINISTRATOR,
  run: READERS,
  runs: READERS,
  search: READERS,
  setAlertTarget: ADMINISTRATOR,
  setFloor: ADMINISTRATOR,
  setHealthSettings: ADMINISTRATOR,
  setRetention: ADMINISTRATOR,
  setReview: ADMINISTRATOR,
  setSigningKey: ADMINISTRATOR,
  setTimeZone: ADMINISTRATOR,
  signingKey: READERS,
  signingKeys: READERS,
  stitch: READERS,
  store: READERS,
  term: READERS,
  termUses: READERS,
  testAlertTarget: ADMINISTRATOR,
  timeline: READERS,
  terms: READERS,
  unlinkSignIns: ADMINISTRATOR,
  whatIf: READERS,
  verify: READERS,
  withdrawProposal: ['MODELER'],
};

const ROUTES: Record<string, string[] | 'open' | 'the app'> = {
  'GET /': 'open',
  'GET /health': 'open',
  'GET /health/live': 'open',
  'GET /health/ready': 'open',
  'GET /metrics': READERS,
  ...Object.fromEntries(Object.values(MARQUEZ_PATHS).map((path) => [`GET ${path}`, READERS])),
  'GET /auth/session': 'open',
  'GET /auth/callback': 'open',
  'POST /auth/sign-in': 'the app',
  'POST /auth/sign-out': 'the app',
  'POST /auth/provider': 'the app',
  'GET /graphql': SIGNED_IN,
  'POST /graphql': SIGNED_IN,
  'POST /api/v1/backup': ADMINISTRATOR,
  'POST /api/v1/evidence': READERS,
  'POST /api/v1/evidence/recheck': READERS,
  'POST /api/v1/sheets/export': READERS,
  'POST /api/v1/sheets/template': READERS,
  'POST /api/v1/sheets/tables': READERS,
  'POST /v1/traces': ['PRODUCER'],
  'POST /api/v1/lineage': ['PRODUCER'],
  'POST /api/v1/lineage/batch': ['PRODUCER'],
};

const schema = buildSchema(readFileSync('schema.graphql', 'utf8'));
const roots = {
  query: schema.getQueryType(),
  mutation: schema.getMutationType(),
  subscription: schema.getSubscriptionType(),
};
const operations = Object.entries(roots).flatMap(([kind, type]) =>
  Object.values(type?.getFields() ?? {}).map((field) => [field.name, documentOf(kind, field)]),
);

function sampleOf(type: GraphQLInputType): string {
  if (isNonNullType(type)) return sampleOf(type.ofType);
  if (isListType(type)) return '[]';
  if (isEnumType(type)) return type.getValues()[0].name;
  if (isInputObjectType(type))
    return `{ ${samplesOf(Object.values(type.getFields()).filter(isRequiredInputField))} }`;
  return { Int: '1', Float: '1', Boolean: 'false' }[type.name] ?? '""';
}

function samplesOf(inputs: { name: string; type: GraphQLInputType }[]) {
  return inputs.map(({ name, type }) => `${name}: ${sampleOf(type)}`).join();
}

function documentOf(kind: string, { name, args, type }: GraphQLField<unknown, unknown>) {
  const given = samplesOf(args.filter(isRequiredArgument));
  return `${kind} { ${name}${given && `(${given})`} ${isLeafType(getNamedType(type)) ? '' : '{ __typename }'} }`;
}

const varve = sharedServer();
const callers: Record<string, Client> = {};

beforeAll(async () => {
  for (const role of ROLES) callers[role] = await signIn(varve, role.toLowerCase(), { roles: [role] });
  callers['no role'] = await signIn(varve, 'nobody');
});

/** Those who get past the check of roles, whatever comes of the call after that. */
async function admitted(call: (caller: Client) => request.Test) {
  const names: string[] = [];
  for (const [name, caller] of Object.entries(callers)) {
    // A file has no text.
    const { status, body, text = '' } = await call(caller);
    expect(text).not.toMatch(/GRAPHQL_(PARSE|VALIDATION)_FAILED|UNAUTHENTICATED|INTERNAL_SERVER_ERROR/);
    if (status === 403)
      expect([body.data, text]).toEqual([undefined, expect.stringContaining('needs the role')]);
    else names.push(name);
  }
  return names.sort();
}

const withAdministrator = (roles: string[]) => [...new Set([...roles, 'ADMINISTRATOR'])].sort();
const asking = (query: string, more = {}) =>
  admitted((caller) => caller.post('/graphql').send({ query, ...more }));

test('the tables have every operation of the printed schema and every route of the server, and no other', async () => {
  expect(Object.keys(OPERATIONS).sort()).toEqual(operations.map(([name]) => name).sort());
  // Apollo takes every method at its path. The last test shows that the others do not reach it.
  const routes = varve.server.routes.filter((route) => route in ROUTES || !route.endsWith(' /graphql'));
  expect(Object.keys(ROUTES).sort()).toEqual(routes);
  const { __schema: served } = await varve.graphql(
    '{ __schema { queryType { fields { name } } mutationType { fields { name } } subscriptionType { fields { name } } } }',
  );
  const names = Object.values<{ fields: { name: string }[] } | null>(served).flatMap(
    (type) => type?.fields.map(({ name }) => name) ?? [],
  );
  expect(names.sort()).toEqual(Object.keys(OPERATIONS).sort());
});

test.each(operations)('%s is for its roles alone', async (name, query) => {
  await request(varve.url)
    .post('/graphql')
    .send({ query })
    .expect(401, /UNAUTHENTICATED/);
  expect(await asking(query)).toEqual(withAdministrator(OPERATIONS[name]));
});

test.each(Object.entries(ROUTES))('%s is for its roles alone', async (route, roles) => {
  const [method, path] = route.split(' ');
  const call = () => request(varve.url)[method.toLowerCase()](path);
  const { status } = await call();
  if (roles === 'open') return expect(status).toBeLessThan(400);
  if (roles === 'the app') return expect(status).toBe(403);
  expect(status).toBe(401);
  expect(await admitted(({ key }) => call().auth(key, { type: 'bearer' }))).toEqual(withAdministrator(roles));
});

test.each(['{ __schema { types { name } } }', '{ __type(name: "Node") { name } }'])(
  '%s is for readers',
  async (query) => {
    expect(await asking(query)).toEqual(withAdministrator(READERS));
  },
);

test.each([
  '{ me: keys { __typename } }',
  '{ me { name } ... { keys { __typename } } }',
  '{ ...A } fragment A on Query { ...B } fragment B on Query { keys { __typename } }',
])('%s hides nothing from the check', async (query) => {
  expect(await asking(query)).toEqual(['ADMINISTRATOR']);
});

test('of several operations, the one that runs is checked', async () => {
  const query = 'query Mine { me { name } } query All { keys { __typename } }';
  expect(await asking(query, { operationName: 'Mine' })).toEqual(withAdministrator(SIGNED_IN));
  expect(await asking(query, { operationName: 'All' })).toEqual(['ADMINISTRATOR']);
});

test('a query by GET is checked too', async () => {
  const get = ({ key }: Client) =>
    request(varve.url)
      .get('/graphql')
      .auth(key, { type: 'bearer' })
      .set('apollo-require-preflight', '1')
      .query({ query: '{ store { commit } }' });
  expect(await admitted(get)).toEqual(withAdministrator(READERS));
});

test('an operation or a route that declares no roles is refused even to an administrator', async () => {
  const admin = administrator({ id: 1, name: 'admin', digest: '' }, true);
  expect(() =>
    authorize(admin, buildSchema('type Query { forgotten: Int }'), parse('{ forgotten }'), null),
  ).toThrow('forgotten declares no roles');
  const undeclared = varve.server.routes.filter(
    (route) => !(route in ROUTES) && route !== 'CONNECT /graphql',
  );
  expect(undeclared).toContain('PUT /graphql');
  for (const [method, path] of undeclared.map((route) => route.split(' '))) {
    const call = () => request(varve.url)[method.toLowerCase()](path);
    await call().expect(401);
    await call()
      .auth(varve.key, { type: 'bearer' })
      .expect(404, /There is no route/);
  }
  await varve
    .post('/graphql/more')
    .send({ query: '{ me { name } }' })
    .expect(404, /no route POST/);
});
