import type { Command } from 'commander';
import { catalogueCommand, type CatalogueOptions, printCatalogue, printEntry } from '../catalogue.js';
import {
  type AppliedPolicy,
  describeRecord,
  PLACE,
  type Place,
  type Recorded,
  RECORDED_BY,
} from '../governance-answer.js';
import { titleOf } from '../lineage-answer.js';
import { table } from '../output.js';

interface Policy
  extends Recorded, Record<'description' | 'kind' | 'retention' | 'reference' | 'propagates', string | null> {
  readonly id: string;
  readonly name: string;
  readonly checks: readonly { readonly summary: string }[];
}

type Reached = Pick<AppliedPolicy, 'through' | 'uncertain' | 'term'> & { readonly node: Place };

const POLICY = 'id name description kind retention reference propagates checks { summary }';

function describeReach({ node, through, uncertain, term }: Reached): string[] {
  const how = through === 'UPSTREAM' ? 'from upstream' : term ? `by the term ${term.name}` : 'attached';
  return [`  ${titleOf(node)}`, node.namespace, uncertain ? `${how}, uncertain` : how];
}

export function addPolicyCommands(program: Command): void {
  catalogueCommand(program, 'policies', 'list the policies').action((options: CatalogueOptions) =>
    printCatalogue<Policy>(options, {
      query: 'policies',
      fields: POLICY,
      nothing: 'No policies.',
      describe: (policies) =>
        table(
          policies.map(({ id, name, kind, propagates }) => [
            id,
            name,
            kind ?? '',
            propagates ? 'propagates' : '',
          ]),
        ),
    }),
  );

  catalogueCommand(program, 'policy <id>', 'show a policy, its checks and all that it reaches').action(
    (id: string, options: CatalogueOptions) =>
      printEntry<Policy, Reached>(
        id,
        options,
        {
          query: 'policy',
          fields: `${POLICY} ${RECORDED_BY}`,
          listTitle: 'Applies to',
          describe: (policy) => [
            ...(['description', 'kind', 'retention', 'reference', 'propagates'] as const).map((key) => [
              key,
              policy[key] ?? '',
            ]),
            ...policy.checks.map(({ summary }) => ['check', summary]),
            ['recorded', describeRecord(policy)],
          ],
        },
        {
          query: 'policyReach',
          fields: `node { ${PLACE} } through uncertain term { id name }`,
          nothing: '  nothing',
          describe: (reached) => table(reached.map(describeReach)),
        },
      ),
  );
}
