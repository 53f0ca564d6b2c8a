import type { BlindSpot, Name } from '#model';
import type { Detail } from './lineage/field-edges.js';
import type { Citation } from './members/cards.js';
import type { MemberKind } from './members/recognise.js';
import type { Finding, ForeignAccess, Problem, Unresolved } from './report/notes.js';

export interface ScannedField {
  readonly name: string;
  readonly type?: string;
  /** In bytes from 0. A column has neither. */
  readonly offset?: number;
  readonly length?: number;
  readonly at: Citation;
}

export interface ScannedDataset extends Name {
  readonly type: 'mainframe-dataset' | 'table';
  readonly fields: readonly ScannedField[];
  /** Its alternate-index paths and catalog aliases. */
  readonly aliases: readonly { readonly name: string; readonly at: Citation }[];
  readonly at: Citation;
}

/** The job stands on the side that is null. */
export interface ScannedEdge extends Detail {
  readonly from: Name | null;
  readonly to: Name | null;
  /** It rests on DISP, or on a name that holds an unresolved symbol. */
  readonly provisional: boolean;
  readonly at: readonly Citation[];
}

/** How a job computes a field or, with no field, picks and orders the records. */
interface ScannedFormula {
  readonly to: Name;
  readonly field: string | null;
  readonly expression: string;
}

export interface ScannedUse {
  readonly name: string;
  readonly generation?: string;
  readonly provisional: boolean;
}

export interface ScannedStep {
  readonly step: string;
  readonly programs: readonly string[];
  readonly reads: readonly ScannedUse[];
  readonly writes: readonly ScannedUse[];
  readonly deletes: readonly string[];
  readonly defines: readonly string[];
  readonly at: Citation;
}

/** One JOB statement. Several may share a name, and are then one job of the lineage. */
export interface ScannedJob extends Name {
  readonly member: string;
  readonly steps: readonly ScannedStep[];
  readonly edges: readonly ScannedEdge[];
  readonly formulas: readonly ScannedFormula[];
  readonly at: Citation;
}

export interface ScannedBlindSpot extends BlindSpot {
  readonly id: string;
  readonly on: Name;
  readonly isOnJob: boolean;
  readonly at: Citation;
}

export interface MemberReport {
  readonly file: string;
  readonly kind: MemberKind | 'unreadable';
  readonly status: 'understood' | 'partly' | 'skipped';
  /** Why it is not wholly understood. */
  readonly reason?: string;
}

export interface Report {
  readonly members: readonly MemberReport[];
  readonly unresolved: readonly Unresolved[];
  readonly foreign: readonly ForeignAccess[];
  readonly problems: readonly Problem[];
  readonly findings: readonly Finding[];
}

export interface Scan {
  readonly datasets: readonly ScannedDataset[];
  readonly jobs: readonly ScannedJob[];
  readonly blindSpots: readonly ScannedBlindSpot[];
  readonly report: Report;
  /** The SHA-256 of each member's file, by its path. */
  readonly digests: ReadonlyMap<string, string>;
}
