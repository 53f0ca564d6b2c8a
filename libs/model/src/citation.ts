import { uniqueBy } from './collections.js';
import type { NodeId } from './node.js';

/** A spreadsheet's tab, or a member of scanned source. */
export interface CitedFile {
  readonly fileName: string;
  /** SHA-256 of the file's bytes, in hex. */
  readonly digest: string;
  readonly tab?: string;
  /** The git commit that a member was scanned at. */
  readonly sourceCommit?: string;
}

/** An index into a list of files, and a line or row from 1. */
export type CitedLine = readonly [file: number, line: number];

export interface CitedUse {
  readonly node: NodeId;
  readonly lines: readonly CitedLine[];
}

/** Where it is said that these inputs feed these outputs. */
export interface CitedStep {
  readonly lines: readonly CitedLine[];
  readonly inputs: readonly CitedUse[];
  readonly outputs: readonly CitedUse[];
}

export interface CitedMappings {
  readonly from: NodeId;
  readonly to: NodeId;
  readonly fields: readonly (readonly [from: string, to: string | null, ...lines: CitedLine[]])[];
}

/** Where a claim was read. It is no part of what the claim says, so a row or line that moves is no change. */
export interface Citations {
  readonly files: readonly CitedFile[];
  readonly lines: readonly CitedLine[];
  /** Of a flow. */
  readonly steps?: readonly CitedStep[];
  readonly mappings?: readonly CitedMappings[];
}

export interface Citation extends CitedFile {
  readonly line: number;
}

/** An edge as a flow names it. The job stands on one side of what it only reads or only writes. */
interface Ends {
  readonly from: NodeId;
  readonly to: NodeId;
}

export function citationsOfClaim(cited: Citations): Citation[] {
  const { lines, steps = [], mappings = [] } = cited;
  return spelledOut(cited, [
    ...lines,
    ...steps.flatMap((step) => [step, ...step.inputs, ...step.outputs]).flatMap((part) => part.lines),
    ...mappings.flatMap(linesOfPair),
  ]);
}

export function citationsOfEdge(cited: Citations, job: NodeId, { from, to }: Ends): Citation[] {
  const ofSteps = (cited.steps ?? []).flatMap((step) => {
    const reads = step.inputs.filter(({ node }) => node === from);
    const writes = step.outputs.filter(({ node }) => node === to);
    const hasEdge =
      (reads.length > 0 || (from === job && step.inputs.length === 0)) &&
      (writes.length > 0 || (to === job && step.outputs.length === 0));
    return hasEdge ? [step, ...reads, ...writes].flatMap((part) => part.lines) : [];
  });
  return spelledOut(cited, [...ofSteps, ...pairsIn(cited, { from, to }).flatMap(linesOfPair)]);
}

/** For each mapping between two datasets: its two fields, and where it is said. */
export function citationsOfMappings(
  cited: Citations,
  ends: Ends,
): { from: string; to: string | null; citations: Citation[] }[] {
  return pairsIn(cited, ends).flatMap(({ fields }) =>
    fields.map(([from, to, ...lines]) => ({ from, to, citations: spelledOut(cited, lines) })),
  );
}

const pairsIn = ({ mappings = [] }: Citations, { from, to }: Ends): CitedMappings[] =>
  mappings.filter((pair) => pair.from === from && pair.to === to);

const linesOfPair = ({ fields }: CitedMappings): CitedLine[] => fields.flatMap(([, , ...lines]) => lines);

function spelledOut({ files }: Citations, lines: readonly CitedLine[]): Citation[] {
  return uniqueBy(lines, String)
    .sort((a, b) => a[0] - b[0] || a[1] - b[1])
    .flatMap(([index, line]) => {
      const file = files[index];
      return file ? { ...file, line } : [];
    });
}
