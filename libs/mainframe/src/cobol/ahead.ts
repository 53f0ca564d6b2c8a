/** Programs are analysed one apart from another, so they can be analysed ahead of need, on other threads. */
import { mustGet } from '#model';
import { type Analysed, ChoosingAnalysis, type Tie } from './choices.js';
import { type PackedFlows, packFlows, unpackFlows } from './packed-flows.js';
import type { CobolMember, ProgramSummary } from './summary.js';

/** Plain data, which can be sent to a thread. Each member is named by its path. */
export interface CobolSources {
  readonly programs: readonly CobolMember[];
  /** The members that each name most likely stands for. */
  readonly copybooks: ReadonlyMap<string, readonly CobolMember[]>;
}

export interface Prepared {
  readonly path: string;
  readonly summary: (Omit<ProgramSummary, 'flows'> & { readonly flows: PackedFlows }) | undefined;
  readonly ties: readonly Tie[];
  /** The members that each copybook name was taken for. The summary holds only where the library agrees. */
  readonly copybooks: ReadonlyMap<string, readonly string[]>;
}

export function preparer({ programs, copybooks }: CobolSources): (path: string) => Prepared {
  const byPath = new Map(programs.map((member) => [member.name, member]));
  let taken = new Map<string, string[]>();
  const analysis = new ChoosingAnalysis(programs, (name) => {
    const members = copybooks.get(name) ?? [];
    taken.set(
      name,
      members.map((member) => member.name),
    );
    return members;
  });
  return (path) => {
    taken = new Map();
    const holder = mustGet(byPath, path);
    const { summary, ties } = analysis.analyse(holder.calledAs ?? path, holder);
    return {
      path,
      summary: summary && { ...summary, flows: packFlows(summary.flows) },
      ties,
      copybooks: taken,
    };
  };
}

export function unpacked({ summary, ties }: Prepared): Analysed {
  return { summary: summary && { ...summary, flows: unpackFlows(summary.flows) }, ties };
}
