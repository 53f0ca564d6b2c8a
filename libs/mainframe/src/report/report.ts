import { byText } from '#model';
import type { Citation } from '../members/cards.js';
import type { Library, Member } from '../members/library.js';
import type { MemberKind } from '../members/recognise.js';
import type { MemberReport, Report, ScannedJob } from '../result.js';
import type { Notes } from './notes.js';

const WHY_UNREAD: Readonly<Record<MemberKind, string>> = {
  jcl: 'it has no JOB statement, and no job calls or includes it',
  cobol: 'it is a copy of another member of its name',
  copybook: 'no program copies it',
  psb: 'it is an IMS PSB that no step names',
  dbd: 'it is an IMS DBD that no PSB of a step names',
  csd: 'it defines no file',
  schedule: 'it names no job',
  pli: 'it is PL/I, which is not read',
  assembler: 'it is assembler, which is not read',
  bms: 'it is a CICS screen map, which is not read',
  mfs: 'it is an IMS message format, which is not read',
  'ims-definition': 'it defines IMS resources, and is not read',
  rexx: 'it is REXX, which is not read',
  easytrieve: 'it is Easytrieve, which is not read',
  text: 'it is not JCL or COBOL, and nothing uses it',
};

const byPlace = ({ at: a }: { at: Citation }, { at: b }: { at: Citation }): number =>
  byText(a.file, b.file) || a.line - b.line;

export function reportOf(library: Library, jobs: readonly ScannedJob[], notes: Notes): Report {
  // A job is understood only as far as its procedures and programs are.
  for (const { edges, at } of jobs) {
    if (edges.some(({ provisional }) => provisional))
      notes.doubt(at.file, 'some of its edges are provisional');
  }
  const verdictOn = ({ path: file, kind }: Member): MemberReport => {
    const doubt = notes.doubts.get(file);
    if (!notes.read.has(file)) return { file, kind, status: 'skipped', reason: doubt ?? WHY_UNREAD[kind] };
    return doubt === undefined
      ? { file, kind, status: 'understood' }
      : { file, kind, status: 'partly', reason: doubt };
  };
  const unread = [...notes.unread].map(([file, reason]): MemberReport => ({
    file,
    kind: 'unreadable',
    status: 'skipped',
    reason,
  }));
  return {
    members: [...library.members.map(verdictOn), ...unread].sort((a, b) => byText(a.file, b.file)),
    unresolved: [...notes.unresolved.values()]
      .map(({ kind, name, at }) => ({ kind, name, at: [...at.values()] }))
      .sort((a, b) => byText(a.kind, b.kind) || byText(a.name, b.name)),
    foreign: [...notes.foreign.values()].sort(byPlace),
    problems: [...notes.problems.values()].sort(byPlace),
    findings: [...notes.findings.values()].sort((a, b) => byText(a.kind, b.kind) || byPlace(a, b)),
  };
}
