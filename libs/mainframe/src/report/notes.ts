import { getOrCreate, messageOf } from '#model';
import type { Citation } from '../members/cards.js';

export type UnresolvedKind =
  | 'program'
  | 'dynamic-call'
  | 'procedure'
  | 'include'
  | 'copybook'
  | 'control-cards'
  | 'symbol'
  | 'psb'
  | 'dbd';

export type FindingKind =
  | 'missing-dd'
  | 'unused-dd'
  | 'never-run'
  | 'never-written'
  | 'written-online'
  | 'similar-names'
  | 'odd-load-library'
  | 'shared-name'
  | 'duplicate-step'
  | 'ambiguous-member'
  | 'submits-job'
  | 'file-transfer'
  | 'not-scheduled'
  | 'scheduled-without-source';

/** Something that the source names and does not hold. */
export interface Unresolved {
  readonly kind: UnresolvedKind;
  readonly name: string;
  readonly at: readonly Citation[];
}

/** Source that was not understood. Its message never quotes in-stream data. */
export interface Problem {
  readonly message: string;
  readonly at: Citation;
}

/** Source that was understood, and that someone should look at. */
export interface Finding extends Problem {
  readonly kind: FindingKind;
}

/** Access to data that is listed and not followed. */
export interface ForeignAccess {
  readonly system: 'CICS' | 'IMS' | 'MQ';
  readonly command: string;
  readonly resource?: string;
  readonly at: Citation;
}

/** Something that keeps a job or a step from being followed in full. A problem's name is its message. */
export interface Unfollowed {
  readonly kind: UnresolvedKind | 'problem';
  readonly name: string;
  readonly at: Citation;
}

const INTERNAL_FAULT = 'the scanner failed on this member';

const placeOf = ({ file, line }: Citation): string => `${line} ${file}`;

/** Gathers what a scan has to say besides its edges. A procedure's faults are noted once, however often it is called. */
export class Notes {
  /** The paths of the members that were used. */
  readonly read = new Set<string>();
  /** Why each file that is no member could not be read. */
  readonly unread = new Map<string, string>();
  /** The first reason for each member that was understood only in part. */
  readonly doubts = new Map<string, string>();
  readonly problems = new Map<string, Problem>();
  readonly findings = new Map<string, Finding>();
  readonly foreign = new Map<string, ForeignAccess>();
  readonly unresolved = new Map<string, { kind: UnresolvedKind; name: string; at: Map<string, Citation> }>();

  private gathered: Unfollowed[] | null = null;

  /** Does the work, and adds to the list what it could not follow. An inner call keeps its own from an outer one. */
  gatherInto<T>(list: Unfollowed[], work: () => T): T {
    const outer = this.gathered;
    this.gathered = list;
    try {
      return work();
    } finally {
      this.gathered = outer;
    }
  }

  /** Counts against the present job or step what has been noted once for all who use a member. */
  recall(list: readonly Unfollowed[]): void {
    for (const one of list) this.gathered?.push(one);
  }

  problem(message: string, at: Citation): void {
    this.recall([{ kind: 'problem', name: message, at }]);
    this.problems.set(placeOf(at) + message, { message, at });
    this.doubt(at.file, message);
  }

  missing(kind: UnresolvedKind, name: string, at: Citation): void {
    this.recall([{ kind, name, at }]);
    const entry = getOrCreate(this.unresolved, `${kind} ${name}`, () => ({ kind, name, at: new Map() }));
    entry.at.set(placeOf(at), at);
    this.doubt(at.file, `${kind.replace('-', ' ')} ${name} is unresolved`);
  }

  find(kind: FindingKind, message: string, at: Citation): void {
    getOrCreate(this.findings, message, () => ({ kind, message, at }));
  }

  ambiguous(path: string, rival: string, consequence: string): void {
    const message = `${path} and ${rival} are members of one name, and differ. ${consequence}`;
    this.find('ambiguous-member', message, { file: rival, line: 1 });
  }

  access(access: ForeignAccess): void {
    this.foreign.set(placeOf(access.at) + access.command, access);
    this.doubt(access.at.file, `its ${access.system} access is not followed`);
  }

  /** A fault of Varve's on one member must not cost the user all the others. */
  guard<T>(file: string, fallback: T, work: () => T): T {
    try {
      return work();
    } catch (error) {
      this.problem(`${INTERNAL_FAULT}: ${messageOf(error)}`, { file, line: 1 });
      return fallback;
    }
  }

  doubt(file: string, reason: string): void {
    getOrCreate(this.doubts, file, () => reason);
  }
}
