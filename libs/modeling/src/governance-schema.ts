import { z } from 'zod';
import { CHECK_SCOPES, POLICY_KINDS, REQUIREMENTS, TERM_STATUSES } from '#model';
import { date, dated, id, list, name, text } from './schema-parts.js';

const owners = list(
  z.union([
    id,
    z.strictObject({
      party: id,
      role: id.nullish().describe('owner, steward, custodian or a word of your own; owner unless given.'),
      ...dated,
    }),
  ]),
);
const policies = list(z.union([id, z.strictObject({ policy: id, ...dated })]));

/** What a dataset, a job and a field can all have. */
export const governed = {
  owners,
  terms: list(z.union([id, z.strictObject({ term: id, ...dated })])),
  policies,
  exceptions: list(z.strictObject({ policy: id, reason: text, ...dated })).describe(
    'Policies that do not pass to or through this.',
  ),
  critical: z.boolean().nullish().describe('A critical data element.'),
};

export const control = z
  .strictObject({
    performer: id.describe('The party that performs it.'),
    frequency: text.describe('Such as daily or quarterly.'),
    description: text.describe('What is checked.'),
    evidence: text.nullish().describe('Where the proof of each performance is kept.'),
    ...dated,
  })
  .describe('How a manual process or a spreadsheet is kept right.');

const party = z.strictObject({
  id,
  kind: z.enum(['person', 'team']).nullish(),
  name: text,
  email: text.nullish(),
  knownAs: list(text).describe('How producers name it in ownership facets.'),
  ...dated,
});

const term = z.strictObject({
  id,
  name: text,
  definition: text,
  synonyms: list(text),
  parent: id.nullish().describe('A broader term, whose policies this one has too.'),
  status: z.enum(TERM_STATUSES).nullish().describe('approved unless given.'),
  critical: z.boolean().nullish().describe('Whatever it is linked to is a critical data element.'),
  owners,
  policies,
  ...dated,
});

const DAYS = { error: 'must be a whole number of days, from 1 to 99999' };

const check = z.strictObject({
  require: z.enum(REQUIREMENTS).nullish(),
  forbid: z
    .union([name, z.array(name).min(1)])
    .nullish()
    .describe('Namespaces that the policy must not reach; * stands for any text.'),
  of: z
    .enum(CHECK_SCOPES)
    .nullish()
    .describe('Which must meet it: the node that has the policy, its fields, or it and all upstream of it.'),
  kind: z.enum(['dataset', 'job']).nullish().describe('Only nodes of this kind.'),
  types: list(text).describe('Only nodes of these types.'),
  critical: z.boolean().nullish().describe('Only critical data elements.'),
  role: id.nullish().describe('With "require: owner"; owner unless given.'),
  facet: text.nullish().describe('With "require: facet": its key.'),
  days: z
    .union([z.string().regex(/^[1-9]\d{0,4}$/, DAYS), z.int(DAYS).min(1, DAYS).max(99_999, DAYS)])
    .nullish()
    .describe('With "require: attestation": the oldest that it may be.'),
  description: text.nullish().describe('Why; each finding repeats it.'),
});

const policy = z.strictObject({
  id,
  name: text,
  description: text.nullish(),
  kind: z.enum(POLICY_KINDS).nullish(),
  retention: text.nullish().describe('How long the data is kept, such as "10 years".'),
  reference: text.nullish().describe('The text that demands it.'),
  propagates: z.enum(['downstream', 'none']).nullish(),
  checks: list(check),
  ...dated,
});

/** The sections of a model that are about no single node. */
export const definitions = {
  maintainers: list(id).describe('The parties whose members alone approve changes to this model.'),
  parties: list(party),
  terms: list(term),
  policies: list(policy),
  namespaces: list(z.strictObject({ namespace: name, owners, ...dated })).describe(
    'Owners of all in a namespace that has none of its own.',
  ),
  handovers: list(
    z.strictObject({
      from: id,
      to: id,
      on: date.describe("The first day that it is the other's."),
      ...dated,
    }),
  ).describe('All that a party holds on a day, in every model, goes to another.'),
};
