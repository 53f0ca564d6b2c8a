import { strToU8, zipSync } from 'fflate';
import { assemble, readSheets, type ReadRequest, type Surroundings } from '#sheets';
import { Calendar } from '#time';

/** A text, a number, or the XML of a cell with `%` for its address. */
export type TestCell = string | number | null | { xml: string };

export interface TestTab {
  name?: string;
  rows: TestCell[][];
  merges?: string[];
  hidden?: boolean;
  hiddenRows?: number[];
  /** XML to follow the cells. */
  after?: string;
}

const escaped = (text: string) => text.replace(/[&<"]/g, (char) => `&#${char.charCodeAt(0)};`);
const STYLES = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0000"/><numFmt numFmtId="165" formatCode="dd\\.mm\\.yyyy"/></numFmts>
  <fonts><font/><font><strike/></font></fonts>
  <cellXfs><xf numFmtId="0" fontId="0"/><xf numFmtId="0" fontId="1"/><xf numFmtId="165" fontId="0"/><xf numFmtId="164" fontId="0"/></cellXfs>
  <dxfs><dxf><font><strike/></font></dxf><dxf><font><b/></font></dxf></dxfs></styleSheet>`;

export const struck = (text: string) => ({ xml: `<c r="%" s="1" t="inlineStr"><is><t>${text}</t></is></c>` });
export const dateCell = (serial: number) => ({ xml: `<c r="%" s="2"><v>${serial}</v></c>` });
export const fourDigits = (number: number) => ({ xml: `<c r="%" s="3"><v>${number}</v></c>` });

/** Written part by part, so that a test can hold what no library's writer offers. */
export function workbook(tabs: TestTab[], { from1904 = false, calculatesOnLoad = false } = {}): Buffer {
  const cellOf = (cell: TestCell, at: string) => {
    if (cell === null || cell === '') return '';
    if (typeof cell === 'object') return cell.xml.replace('%', at);
    return typeof cell === 'number'
      ? `<c r="${at}"><v>${cell}</v></c>`
      : `<c r="${at}" t="inlineStr"><is><t>${escaped(cell)}</t></is></c>`;
  };
  const relations = (all: string[][]) =>
    `<Relationships>${all.map(([id, type, target]) => `<Relationship Id="${id}" Type="x/${type}" Target="${target}"/>`).join('')}</Relationships>`;
  const parts = {
    '_rels/.rels': relations([['r', 'officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `<x:workbook><x:workbookPr date1904="${from1904}"/>${tabs.map(({ name = 'Sheet1', hidden }, n) => `<x:sheet name="${name}" r:id="t${n}"${hidden ? ' state="hidden"' : ''}/>`).join('')}<x:calcPr fullCalcOnLoad="${calculatesOnLoad}"/></x:workbook>`,
    'xl/_rels/workbook.xml.rels': relations([
      ['s', 'styles', '/xl/styles.xml'],
      ...tabs.map((_, n) => [`t${n}`, 'worksheet', `${n}.xml`]),
    ]),
    'xl/styles.xml': STYLES,
  };
  for (const [n, { rows, merges = [], hiddenRows = [], after = '' }] of tabs.entries()) {
    const lines = rows.map((cells, index) => {
      const inner = cells.map((cell, column) =>
        cellOf(cell, `${String.fromCharCode(65 + column)}${index + 1}`),
      );
      return `<row r="${index + 1}" hidden="${hiddenRows.includes(index + 1)}">${inner.join('')}</row>`;
    });
    parts[`xl/${n}.xml`] =
      `<worksheet><sheetData>${lines.join('')}</sheetData>${merges.map((ref) => `<mergeCell ref="${ref}"/>`).join('')}${after}</worksheet>`;
  }
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)]))),
  );
}

type Entry = Record<
  'id' | 'namespace' | 'name' | 'from' | 'to' | 'rule' | 'validFrom' | 'validTo',
  string
> & {
  mappings?: Entry[];
  inputs?: string[];
  outputs?: string[];
};

type Options = Partial<Omit<ReadRequest, 'files' | 'profile'>> & {
  name?: string;
  profile?: object | string;
  known?: Partial<Surroundings>;
};

/** Reads a file with no store, and gives its model as sorted lines beside the reading. */
export async function read(
  content: string | Uint8Array,
  { name = 'map.csv', profile, known, ...options }: Options = {},
) {
  const calendar = new Calendar();
  const validFrom = calendar.start('2026-01-01');
  const reading = await readSheets({
    files: [{ name, bytes: Buffer.from(content) }],
    profile: typeof profile === 'object' ? JSON.stringify(profile) : profile,
    ...{ timeZone: 'UTC', validFrom, ...options },
  });
  const { sections, lines, warnings } = assemble(reading, {
    ...{ calendar, validFrom, namespace: 'dw', nodes: [], identities: new Map(), own: new Set() },
    ...{ kept: [], ownParties: [], ownTerms: [], ...known },
  });
  const { datasets = [], jobs = [] } = sections as Record<string, Entry[]>;
  const names = new Map(
    datasets.map(({ id, namespace, name }) => [id, namespace === 'dw' ? name : `${namespace}:${name}`]),
  );
  const spelled = (reference: string) => reference.replace(/^#\d+/, (handle) => names.get(handle));
  const extras = ({ rule, validFrom: from, validTo: to }) =>
    `${rule ? ` [${rule}]` : ''}${from ? ` from ${from}` : ''}${to ? ` to ${to}` : ''}`;
  const edges = jobs.flatMap((job) => [
    ...(job.mappings ?? []).map((one) => `${spelled(one.from)} > ${spelled(one.to)}${extras(one)}`),
    ...(job.inputs ?? []).map(
      (input) => `${spelled(input)} > ${spelled(job.outputs?.[0] ?? job.name)}${extras(job)}`,
    ),
  ]);
  return {
    ...reading,
    ...{ sections: sections as Record<string, Entry[]>, lines, warnings },
    edges: edges.sort(),
    /** Each row that has a reason. */
    remarks: reading.rows.flatMap(({ row, outcome, reason }) =>
      reason ? `${row} ${outcome}: ${reason}` : [],
    ),
  };
}
