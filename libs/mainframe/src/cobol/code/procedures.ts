/** The paragraphs of a program, and how their names are resolved. */
import { groupBy } from '#model';
import type { Paragraph, ProcedureName } from '../syntax/tree.js';
import type { Instruction, Procedure } from './instructions.js';

export class Procedures {
  readonly all: readonly Procedure[];
  private readonly byName: Map<string | undefined, Procedure[]>;
  private readonly bySection: Map<string | undefined, Procedure[]>;

  constructor(paragraphs: readonly Paragraph[]) {
    this.all = paragraphs.map(({ name, section, at }, position) => {
      const marker = (op: 'skip' | 'end'): Instruction => ({
        effect: { op },
        inputs: [],
        facts: [],
        next: [],
        words: [],
        verb: '',
        at,
      });
      return { name, section, position, start: marker('skip'), end: marker('end') };
    });
    this.byName = groupBy(this.all, ({ name }) => name);
    this.bySection = groupBy(this.all, ({ section }) => section);
  }

  /** The paragraphs that a name stands for: one, or all those of a section. A section's own paragraphs come first. */
  find({ name, section }: ProcedureName, from: Procedure): readonly Procedure[] {
    const named = this.byName.get(name) ?? [];
    const near = named.find((each) => each.section === (section ?? from.section));
    if (near) return [near];
    return section === undefined ? (this.bySection.get(name) ?? named.slice(0, 1)) : [];
  }

  lastOfSection(procedure: Procedure): Procedure {
    return this.bySection.get(procedure.section)?.at(-1) ?? procedure;
  }
}
