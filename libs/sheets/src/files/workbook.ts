import { messageOf, VarveError } from '#model';
import type { Grid } from '../grid.js';
import type { Budget } from '../limits.js';
import { Archive, isOn } from './archive.js';
import { type CellText, TextGatherer, unescaped } from './cell-text.js';
import { readStyles } from './styles.js';
import { WorksheetReader } from './worksheet.js';

interface Relation {
  readonly id: string;
  /** The last word of its type, such as `worksheet`. */
  readonly type: string;
  readonly path: string;
}

const SAVE_AS = 'Open it in Excel or LibreOffice, and save it as .xlsx.';

/** Reads XLSX with what the usual libraries drop: merged ranges, hidden rows and struck-through text. */
export async function readWorkbook(name: string, bytes: Buffer, budget: Budget): Promise<Grid[]> {
  const refuse = (cause: string): VarveError => new VarveError('BAD_USER_INPUT', `${name} ${cause}`);
  try {
    const archive = await Archive.open(bytes, budget);
    if (archive.isEncrypted) throw refuse('is a zip with a password. Unpack it, and import what it holds.');
    if (archive.has('content.xml')) throw refuse(`is an OpenDocument file. ${SAVE_AS}`);
    const main = (await relationsOf(archive, '')).find(({ type }) => type === 'officeDocument')?.path;
    if (main?.endsWith('.bin')) throw refuse(`is a binary .xlsb workbook. ${SAVE_AS}`);
    const tabs = main === undefined ? [] : await readTabs(archive, main, budget);
    if (tabs.length === 0) throw refuse('is a zip, but no workbook. Varve reads .xlsx, CSV and TSV.');
    return tabs;
  } catch (error) {
    if (error instanceof VarveError) throw error;
    throw refuse(`is damaged or cut short (${messageOf(error).slice(0, 120)}). ${SAVE_AS}`);
  }
}

async function readTabs(archive: Archive, main: string, budget: Budget): Promise<Grid[]> {
  const tabs: { tab: string; hidden: boolean; id: string | undefined }[] = [];
  let from1904 = false;
  let hasStaleResults = false;
  await archive.read(main, {
    open(element, attributes) {
      if (element === 'workbookPr') from1904 ||= isOn(attributes.date1904);
      if (element === 'calcPr') hasStaleResults = isOn(attributes.fullCalcOnLoad);
      if (element !== 'sheet') return;
      budget.spend('tabs');
      const id = Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1];
      const hidden = (attributes.state ?? 'visible') !== 'visible';
      tabs.push({ tab: unescaped(attributes.name ?? ''), hidden, id });
    },
  });
  const relations = await relationsOf(archive, main);
  const [strings, styles] = ['sharedStrings', 'styles'].map(
    (wanted) => relations.find(({ type, path }) => type === wanted && archive.has(path))?.path,
  );
  const shared = {
    strings: strings === undefined ? [] : await readStrings(archive, strings, budget),
    ...(styles === undefined ? { styles: [], strikingFormats: [] } : await readStyles(archive, styles)),
    hasStaleResults,
    from1904,
    budget,
  };
  const grids: Grid[] = [];
  for (const { tab, hidden, id } of tabs) {
    const relation = relations.find((one) => one.id === id);
    if (!relation) throw new Error(`its tab ${tab} is missing`);
    const reader = new WorksheetReader(shared);
    if (relation.type === 'worksheet') await archive.read(relation.path, reader);
    grids.push({ tab, hidden, from1904, rows: reader.finish() });
  }
  return grids;
}

async function readStrings(archive: Archive, path: string, budget: Budget): Promise<CellText[]> {
  const [strings, gatherer] = [[] as CellText[], new TextGatherer()];
  await archive.read(path, {
    open: (element, attributes) => gatherer.open(element, attributes),
    text: (text) => gatherer.text(text),
    close(element) {
      gatherer.close(element);
      if (element !== 'si') return;
      budget.spend('cells');
      strings.push(gatherer.take());
    },
  });
  return strings;
}

async function relationsOf(archive: Archive, part: string): Promise<Relation[]> {
  const folder = part.slice(0, part.lastIndexOf('/') + 1);
  const listing = `${folder}_rels/${part.slice(folder.length)}.rels`;
  const relations: Relation[] = [];
  if (!archive.has(listing)) return relations;
  await archive.read(listing, {
    open(element, { Id: id = '', Type: type = '', Target: target = '' }) {
      if (element !== 'Relationship') return;
      const path = target.startsWith('/') ? target.slice(1) : folder + target.replace(/^\.\//, '');
      relations.push({ id, type: type.slice(type.lastIndexOf('/') + 1), path });
    },
  });
  return relations;
}
