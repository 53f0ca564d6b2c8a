import { type Command, Option } from 'commander';
import { TERM_STATUSES } from '#model';
import { catalogueCommand, type CatalogueOptions, printCatalogue, printEntry } from '../catalogue.js';
import {
  describeOwnership,
  describeRecord,
  type Ownership,
  OWNERSHIP,
  PLACE,
  type Place,
  type Recorded,
  RECORDED_BY,
} from '../governance-answer.js';
import { titleOf } from '../lineage-answer.js';
import { type Line, styled, table } from '../output.js';

type Named = readonly { readonly name: string }[];

interface Term extends Recorded {
  readonly id: string;
  readonly name: string;
  readonly definition: string;
  readonly status: string;
  readonly critical: boolean;
  readonly synonyms: readonly string[];
  readonly parent: Named[number] | null;
  readonly children: Named;
  readonly owners: readonly Ownership[];
  readonly policies: Named;
}

const TERM = 'id name definition status critical synonyms';
const namesOf = (items: Named): string => items.map(({ name }) => name).join(', ');
const describePlaces = (places: readonly Place[]): Line[] =>
  table(places.map((place) => [`  ${titleOf(place)}`, place.namespace]));

export function addGlossaryCommands(program: Command): void {
  catalogueCommand(program, 'glossary [text]', 'list terms, or search their names and definitions')
    .addOption(new Option('--status <status>', 'only terms of this status').choices(TERM_STATUSES))
    .action((text: string | undefined, options: CatalogueOptions & { status?: string }) =>
      printCatalogue<Term>(
        options,
        {
          query: 'terms',
          fields: TERM,
          nothing: 'No such terms.',
          describe: (terms) =>
            terms.flatMap(({ id, name, definition, status, critical }) => [
              [styled('bold', name), styled('dim', `  ${id} · ${status}${critical ? ' · critical' : ''}`)],
              `  ${definition}`,
            ]),
        },
        { text: ['String', text], status: ['String', options.status] },
      ),
    );

  catalogueCommand(program, 'term <id>', 'show a term, and where it is used').action(
    (id: string, options: CatalogueOptions) =>
      printEntry<Term, Place>(
        id,
        options,
        {
          query: 'term',
          fields: `${TERM} parent { id name } children { id name } owners { ${OWNERSHIP} } policies { id name } ${RECORDED_BY}`,
          listTitle: 'Used by',
          describe: (term) => [
            ['definition', term.definition],
            ['status', `${term.status}${term.critical ? ', critical' : ''}`],
            ['synonyms', term.synonyms.join(', ')],
            ['broader', term.parent?.name ?? ''],
            ['narrower', namesOf(term.children)],
            ...term.owners.map(describeOwnership),
            ['policies', namesOf(term.policies)],
            ['recorded', describeRecord(term)],
          ],
        },
        { query: 'termUses', fields: PLACE, nothing: '  nothing', describe: describePlaces },
      ),
  );

  catalogueCommand(program, 'critical', 'list the critical data elements').action(
    (options: CatalogueOptions) =>
      printCatalogue<Place>(options, {
        query: 'criticalElements',
        fields: PLACE,
        nothing: 'Nothing is critical.',
        describe: describePlaces,
      }),
  );
}
