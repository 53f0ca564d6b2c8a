import { OWNER } from '#model';
import { quoted } from '../grid.js';
import type { Stage } from '../layout/layout.js';
import type { Cells } from './cells.js';
import { unquoted } from './identifiers.js';
import { nameIn } from './name-cells.js';
import { placesIn } from './places.js';
import { filled, type Governance, refuse, skip, type Statement } from './statements.js';

const STATUSES = {
  approved: /^(approved|accepted|published|active|final|certified)$/i,
  draft: /^(draft|candidate|proposed|pending|new|(in|under) review)$/i,
  deprecated: /^(deprecated|retired|expired|obsolete|inactive)$/i,
};
const PARTY_KINDS = { person: /^(person|user|individual)$/i, team: /^(team|group|office|department|role)$/i };

/** "Data Steward" is the role steward. */
export const roleIn = (text: string): string =>
  text
    .toLowerCase()
    .replace(/^data[ _]/, '')
    .replace(/\s+/g, '-') || OWNER;

export function governanceIn(cells: Cells): Governance {
  const role = roleIn(cells.get('role'));
  const owners = [
    ...cells.list('owner').map((party) => ({ party, role })),
    ...cells.list('steward').map((party) => ({ party, role: 'steward' })),
    ...cells.list('custodian').map((party) => ({ party, role: 'custodian' })),
  ];
  return filled({
    owners,
    terms: cells.list('terms'),
    policies: cells.list('policies'),
    critical: cells.flag('critical'),
  });
}

/** A row about a table, its field or a job. */
export function readOwnership(cells: Cells): Statement[] {
  const stage: Stage = new Map(
    (['database', 'schema', 'table', 'field'] as const).map((part) => [part, cells.of(part) ?? []]),
  );
  const isList = /[;\n]/.test(cells.get('table') + cells.get('field'));
  const places = placesIn(cells, stage, {
    separators: cells.settings.separators ?? (isList ? [';', '\n'] : undefined),
  });
  const [job, system, origin] = [
    unquoted(nameIn(cells, cells.of('job'))),
    cells.get('system'),
    cells.flag('origin'),
  ];
  const facts = {
    ...filled({ type: cells.get('type'), description: cells.get('description') }),
    ...governanceIn(cells),
  };
  const ofWhole = filled({ system, origin });
  if (places.length === 0 && job === '') {
    if (Object.keys(facts).length > 0)
      refuse('it names no table. If a blank means the table above, set fillDown in a profile');
    return skip('it names no table');
  }
  if (places.length > 0 && job !== '') cells.notes.push('it is read as about its table, and not its job');
  const subjects =
    places.length > 0 ? places : [{ node: cells.ref('JOB', job, cells.get('namespace')), field: undefined }];
  const statements = subjects.flatMap(({ node, field }): Statement[] => [
    ...(Object.keys(ofWhole).length > 0 ? [{ is: 'node', node, ...ofWhole } as const] : []),
    ...(field !== undefined || Object.keys(facts).length > 0
      ? [{ is: 'node', node, ...filled({ field }), ...facts } as const]
      : []),
  ]);
  return statements.length > 0 ? statements : skip('it gives a name, and says nothing of it');
}

export function readTerm(cells: Cells): Statement[] {
  const [name, definition] = [cells.get('term'), cells.get('definition')];
  if (name === '' && definition === '') skip('it names no term');
  if (name === '') refuse(`${cells.addressOf(cells.of('term'))} is blank, so its definition has no term`);
  if (definition === '')
    refuse(
      `${cells.addressOf(cells.of('definition'))} is blank, and the term ${quoted(name)} needs a definition`,
    );
  const { owners, policies, critical } = governanceIn(cells);
  const rest = { id: cells.get('termId'), synonyms: cells.list('synonyms'), parent: cells.get('parent') };
  const status = oneOf(cells, 'status', STATUSES);
  return [{ is: 'term', name, definition, ...filled({ ...rest, status, owners, policies, critical }) }];
}

export function readParty(cells: Cells): Statement[] {
  const rest = filled({
    id: cells.get('partyId'),
    email: cells.get('email'),
    knownAs: cells.list('knownAs'),
  });
  const name = cells.get('party');
  if (name === '') (Object.keys(rest).length > 0 ? refuse : skip)('it names no party');
  return [{ is: 'party', name, ...rest, ...filled({ kind: oneOf(cells, 'partyKind', PARTY_KINDS) }) }];
}

function oneOf(
  cells: Cells,
  role: 'status' | 'partyKind',
  choices: Readonly<Record<string, RegExp>>,
): string {
  const text = cells.get(role);
  const choice = Object.entries(choices).find(([, spellings]) => spellings.test(text))?.[0];
  if (text === '' || choice !== undefined) return choice ?? '';
  return refuse(
    `${cells.addressOf(cells.of(role))}: ${quoted(text)} must be ${Object.keys(choices).join(' or ')}`,
  );
}
