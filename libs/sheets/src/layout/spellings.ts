import {
  HEADINGS,
  type Kind,
  type Role,
  ROLES,
  ROLES_OF,
  type Side,
  STAGE_PARTS,
  type StagePart,
} from './roles.js';

// How people head their columns. Each word is in the form that `squeezed` gives.

const words = (text: string): string[] => text.split(/\s+/);

const SIDES: Readonly<Record<Side, readonly string[]>> = {
  source: words('source src from input upstream sumber quelle quell origen origem bron'),
  target: words('target tgt trg to destination dest dst output downstream tujuan ziel cible destino doel'),
};

const SPELLINGS: Partial<Record<Role, readonly string[]>> = {
  namespace: words('ns'),
  system: words('application app sistem sistema systeme systeem anwendung'),
  database: words('db catalog datenbank'),
  schema: words('esquema'),
  table: words(`tbl dataset object entity file view feed report asset resource tablefile filetable tableview
    tabel berkas tabelberkas tabelle datei tabla tabela fichier`),
  field: words(`field fld col attr attribute element dataelement columnfield fieldcolumn subresource
    kolom spalte feld colonne champ columna coluna campo veld`),
  type: words('datatype fieldtype columntype datentyp tipedata'),
  description: words('desc columndescription fielddescription definition beschreibung deskripsi'),
  rule: words(`etlrule transformation transform transformationrule transformationlogic transformationorrule
    transformationsummary mappingrule mappinglogic businessrule businesslogic logic derivation expression
    regel transformationsregel regle regla transformacion transformasi aturan aturantransformasi`),
  masking: words('masked'),
  job: words('etljob process etlprocess pipeline workflow program'),
  term: words('businessterm glossaryterm begriff terme termino'),
  terms: words('term businessterm glossaryterm'),
  definition: words('businessdefinition termdefinition meaning definicion definisi'),
  synonyms: words('alias aliases'),
  parent: words('parent broaderterm'),
  party: words('team person'),
  email: words('mail emailaddress'),
  owner: words('dataowner businessowner dataownerrole ownedby eigentumer proprietaire propietario'),
  role: words('role ownershiptype'),
  steward: words('datasteward businesssteward datastewardrole'),
  custodian: words('datacustodian datacustodianrole'),
  policies: words('policy'),
  critical: words('cde criticaldataelement iscritical'),
  validFrom: words(`effectivedate effectivefrom effectivefromdate effectivestartdate effective startdate
    validfromdate validsince fromdate gultigab gultigvon`),
  validTo: words(`effectiveto effectivetodate effectiveenddate effectiveuntil enddate validtodate validuntil
    todate expirydate gultigbis`),
};

/** These count only where no other heading has taken the role. */
const LOOSE: Partial<Record<Kind, Readonly<Record<string, Role>>>> = {
  mappings: { field: 'targetField', table: 'targetTable', type: 'targetType' },
  glossary: { name: 'term', fullname: 'term', description: 'definition' },
  parties: { name: 'party', id: 'partyId', kind: 'partyKind' },
};

/** Letters and digits alone, without accents, capitals or a remark in brackets. */
export function squeezed(heading: string): string {
  return heading
    .slice(0, 200)
    .replace(/(?<=\S)\s*\((?!(source|target)\))[^)]*\)\s*$/i, '')
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

const KNOWN = new Map<string, Role[]>();
for (const role of ROLES) {
  for (const word of [squeezed(HEADINGS[role]), ...(SPELLINGS[role] ?? [])])
    KNOWN.set(word, [...(KNOWN.get(word) ?? []), role]);
}

const FIELD_OF_TABLE = new RegExp(
  `^(?:${['table', 'db', 'database', 'system', 'data', ...(SPELLINGS.table ?? [])].join('|')})(?:column|field|col|attribute|element)s?$`,
);

/** "Table names" is "table", and "File column name" is "column". */
function rolesOfWord(word: string): readonly Role[] {
  const stem = word.replace(/^physical|(names?|nm)$/g, '');
  const roles = KNOWN.get(word) ?? KNOWN.get(stem) ?? KNOWN.get(stem.replace(/s$/, ''));
  return roles ?? (FIELD_OF_TABLE.test(stem) ? ['field'] : []);
}

/** What a squeezed heading gives of one layer's table or field. */
export function partOf(word: string): StagePart | undefined {
  const roles = rolesOfWord(word);
  return STAGE_PARTS.find((part) => roles.includes(part));
}

/** These mean a table only beside a side, as in "Target model". */
const TABLE_OF_SIDE = /^(model|collection|topic)(name)?$/;

function sidedRole(side: Side, word: string): Role | undefined {
  if (TABLE_OF_SIDE.test(word)) return `${side}Table`;
  return rolesOfWord(word)
    .map((part) => `${side}${part.charAt(0).toUpperCase()}${part.slice(1)}`)
    .find((role): role is Role => Object.hasOwn(HEADINGS, role));
}

/** The side that a band over several columns names, such as "Source" or "Target (warehouse)". */
export function sideOf(band: string): Side | null {
  const parts = band
    .slice(0, 200)
    .split(/[^\p{L}]+/u)
    .map(squeezed);
  const named = (['source', 'target'] as const).filter((side) =>
    parts.some((word, index) => SIDES[side].includes(word) && (index === 0 || word.length > 4)),
  );
  return named.length === 1 ? (named[0] ?? null) : null;
}

export interface Recognition {
  readonly role: Role;
  readonly loose: boolean;
}

/** What a heading means in a tab of this kind, under a band that names a side or not. */
export function recognise(heading: string, band: Side | null, kind: Kind): Recognition | null {
  const word = squeezed(heading);
  if (kind === 'mixed') {
    const role = KNOWN.get(word)?.find((one) => squeezed(HEADINGS[one]) === word);
    return role ? { role, loose: false } : null;
  }
  const sided = kind === 'mappings' ? recogniseSided(word, band) : null;
  if (sided) return sided;
  const roles = rolesOfWord(word);
  // In a mapping sheet a bare "Owner" is as often the row's author, or a schema, as the data's owner.
  const role = roles.find((one) => ROLES_OF[kind].includes(one));
  if (role) return kind === 'mappings' && word === 'owner' ? null : { role, loose: false };
  const loose = Object.entries(LOOSE[kind] ?? {}).find(
    ([key]) => key === word || roles.some((one) => one === key && word !== 'type'),
  );
  return loose ? { role: loose[1], loose: true } : null;
}

function recogniseSided(whole: string, band: Side | null): Recognition | null {
  const word = whole.replace(/^gold(?=target)/, '').replace(/^gold/, 'target');
  for (const side of ['source', 'target'] as const) {
    for (const mark of SIDES[side]) {
      if (word === mark || word === `${mark}name`) return { role: `${side}Table`, loose: true };
      const role =
        (word.startsWith(mark) ? sidedRole(side, word.slice(mark.length)) : undefined) ??
        (word.endsWith(mark) ? sidedRole(side, word.slice(0, -mark.length)) : undefined);
      // "Source type" tells a table from a file as often as it gives a field's type.
      if (role) return role === 'sourceType' ? null : { role, loose: false };
    }
  }
  const role = band ? sidedRole(band, word) : undefined;
  return role && role !== 'sourceType' ? { role, loose: false } : null;
}

const KEY_LIST = /constraint|foreignkey|^fkname|^referenced|cardinality|^ondelete|^relationship(type)?$/;

export const suggestsKeys = (text: string): boolean => KEY_LIST.test(squeezed(text));

/** Whether a heading that nothing reads may hold a table or a field of one more hop. */
export const suggestsHop = (heading: string): boolean =>
  /.(table|column|field|dataset|object)(name)?\d*$/.test(squeezed(heading));
