import { Client } from './client.js';

export interface Rights {
  roles?: string[];
  /** Limits the roles MODELER and PRODUCER. */
  namespaces?: string[];
  /** Handles of parties that a model has defined. */
  parties?: string[];
  /** Makes it a pipeline's key. That person must have signed in before. */
  actsFor?: string;
  expires?: string;
}

const ISSUE = `mutation ($principal: String!, $roles: [Role!]! = [], $namespaces: [String!], $parties: [ID!]! = [],
  $actsFor: String, $expires: Instant) {
  issueKey(principal: $principal, label: "test", roles: $roles, namespaces: $namespaces, parties: $parties,
    actsFor: $actsFor, expires: $expires) { secret key { id } }
}`;

/** A client with a new key of that principal, which gains the rights. `admin` issues it, in one commit. */
export async function signIn(admin: Client, principal: string, rights: Rights = {}) {
  const { issueKey } = await admin.graphql(ISSUE, { principal, ...rights });
  return Object.assign(new Client(admin.url, issueKey.secret), { keyId: issueKey.key.id as string });
}

export async function whoIs(client: Client) {
  const { me } = await client.graphql('{ me { name actsFor parties roles { role namespaces } } }');
  return { ...me, roles: me.roles.map(({ role, namespaces }) => [role, ...(namespaces ?? [])].join(' ')) };
}

export const refusal = (code: string, message: string) => ({
  code,
  message: expect.stringContaining(message),
});

/** Asks again until the check passes. */
export async function eventually(check: () => Promise<unknown>, tries = 150) {
  for (let left = tries; ; left--) {
    try {
      return await check();
    } catch (error) {
      if (left === 0) throw error;
      await new Promise((done) => setTimeout(done, 100));
    }
  }
}
