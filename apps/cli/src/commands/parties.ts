import type { Command } from 'commander';
import { catalogueCommand, type CatalogueOptions, printCatalogue, printEntry } from '../catalogue.js';
import { PLACE, type Place } from '../governance-answer.js';
import { titleOf } from '../lineage-answer.js';
import { table } from '../output.js';

interface Party {
  readonly id: string;
  readonly name: string;
  readonly kind: string;
  readonly email: string | null;
  readonly knownAs: readonly string[];
}

interface Holding {
  readonly role: string;
  readonly node: Place | null;
  readonly namespace: string | null;
  readonly term: string | null;
  readonly handedOverBy: { readonly name: string } | null;
}

const PARTY = 'id name kind email knownAs';

function describeHolding({ role, node, namespace, term, handedOverBy }: Holding): string[] {
  const what = node
    ? [titleOf(node), node.namespace]
    : [namespace === null ? `the term ${term ?? ''}` : 'all in', namespace ?? ''];
  return [`  ${role}`, ...what, handedOverBy ? `handed over by ${handedOverBy.name}` : ''];
}

export function addPartyCommands(program: Command): void {
  catalogueCommand(program, 'parties', 'list the people and teams that can own things').action(
    (options: CatalogueOptions) =>
      printCatalogue<Party>(options, {
        query: 'parties',
        fields: PARTY,
        nothing: 'No parties.',
        describe: (parties) =>
          table(parties.map(({ id, name, kind, email }) => [id, name, kind, email ?? ''])),
      }),
  );

  catalogueCommand(program, 'party <id>', 'show a person or team, and what it holds').action(
    (id: string, options: CatalogueOptions) =>
      printEntry<Party, Holding>(
        id,
        options,
        {
          query: 'party',
          fields: PARTY,
          listTitle: 'Holds',
          describe: ({ kind, email, knownAs }) => [
            ['kind', kind],
            ['e-mail', email ?? ''],
            ['known as', knownAs.join(', ')],
          ],
        },
        {
          query: 'holdings',
          fields: `role node { ${PLACE} } namespace term handedOverBy { id name }`,
          nothing: '  nothing',
          describe: (holdings) => table(holdings.map(describeHolding)),
        },
      ),
  );
}
