import type { Command } from 'commander';
import { catalogueCommand, type CatalogueOptions, printCatalogue, printEntry } from '../catalogue.js';
import { PLACE, type Place } from '../governance-answer.js';
import { titleOf } from '../lineage-answer.js';
import { withApi } from '../connect.js';
import { MODEL_RESULT_FIELDS, type ModelResult, printModelResult } from '../model-result.js';
import {
  storeCommand,
  type StoreOptions,
  time,
  withWriteOptions,
  writeFlagsOf,
  type WriteOptions,
} from '../options.js';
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

const HANDOVER = `mutation ($edit: ModelEdit!, $dryRun: Boolean!, $correct: Boolean!, $bypassReview: Boolean!) {
  editModel(edit: $edit, dryRun: $dryRun, correct: $correct, bypassReview: $bypassReview) { ${MODEL_RESULT_FIELDS} }
}`;

interface HandoverOptions extends StoreOptions, WriteOptions {
  readonly on: string;
  readonly model: string;
}

export function addPartyCommands(program: Command): void {
  withWriteOptions(
    storeCommand(program, 'handover <from> <to>', 'hand all that a party holds over to another, from a date'),
  )
    .requiredOption('--on <date>', "the first day that it is the other's", time)
    .option('--model <name>', 'the model that records it, which is kept in the app', 'handovers')
    .action((from: string, to: string, options: HandoverOptions) =>
      withApi(options, 'reads', async (api) => {
        const { on, model, reason = `Hand over from ${from} to ${to}` } = options;
        const edit = { model, validFrom: on, reason, handovers: [{ from, to, on }] };
        const { editModel } = await api.graphql<{ editModel: ModelResult }>(HANDOVER, {
          edit,
          ...writeFlagsOf(options),
        });
        await printModelResult(api, options, editModel, model);
      }),
    );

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
