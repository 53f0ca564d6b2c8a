/**
 * COBOL source to lineage, in steps with a folder each: `text` (source format, tokens, COPY), `syntax`,
 * `data` (layouts and names), `code` (statements to instructions), `flow` (a whole run) and `report`. `sql` reads Db2 statements.
 */
import { placeOf } from './code/emitter.js';
import { layOut } from './data/layout.js';
import { viewThrough } from './flow/views.js';
import { LIMITS } from './limits.js';
import { Members } from './members.js';
import { Notes } from './notes.js';
import { StoreLayouts } from './report/layouts.js';
import { summariseProgram } from './report/program-summary.js';
import type { CobolAnalysis, CobolLibrary } from './summary.js';
import { parseEntries } from './syntax/programs.js';
import { Preprocessor } from './text/copy.js';

export { displayDdOf } from './code/display.js';
export { withTextsHidden } from './report/wording.js';
export { withSchemasUnquoted } from './sql/current-schema.js';
export { summariseSql } from './sql/script.js';
export type * from './summary.js';

interface Options {
  /** The budget of one attempt at one program. */
  readonly work?: number;
  /** Takes DISPLAY for a write. Most steps only print its lines, and to follow them takes time. */
  readonly displays?: boolean;
}

export function analyseCobol(
  library: CobolLibrary,
  { work = LIMITS.work, displays = false }: Options = {},
): CobolAnalysis {
  const preprocessor = new Preprocessor(library);
  const members = new Members(library, preprocessor, displays);
  return {
    holdersOf: (program) => members.holdersOf(program.toUpperCase()),

    summarise(program, holder = members.holdersOf(program.toUpperCase())[0]) {
      const found = holder && members.main(program.toUpperCase(), holder);
      return found && summariseProgram(members, found.member, found.entry, work);
    },

    layoutsOf(copybook) {
      const member = library.copybook(copybook.toUpperCase(), copybook);
      if (!member) return [];
      const notes = new Notes();
      const entries = parseEntries(preprocessor.tokensOf(member, notes), notes);
      const [first] = entries;
      // A copybook may leave the 01 level to the program that copies it.
      if (first && first.level > 1 && first.level < 50)
        entries.unshift({ level: 1, name: copybook.toUpperCase(), indexes: [], values: [], at: first.at });
      return layOut(entries, 'WORKING-STORAGE', notes).records.flatMap((record) => {
        const layouts = new StoreLayouts();
        layouts.add(viewThrough(placeOf(record), 0, record.size));
        return layouts.layouts(copybook);
      });
    },
  };
}
