import { createHash } from 'node:crypto';
import { byText, getOrCreate, greatest, unique } from '#model';
import type { Notes } from '../report/notes.js';
import type { Citation } from './cards.js';
import { decodeMember } from './decode.js';
import { type MemberKind, recognise } from './recognise.js';

/** A file under the scanned folder, with `/` in its path: its bytes, or why they could not be had. */
export type SourceFile = { readonly path: string } & (
  { readonly bytes: Buffer } | { readonly unreadable: string }
);

export interface Member {
  readonly path: string;
  /** In upper case, without folder or extension. */
  readonly name: string;
  readonly kind: MemberKind;
  readonly text: string;
  /** SHA-256 of the file's bytes, in hex. */
  readonly digest: string;
}

interface Search {
  /** The kinds that will do, the likeliest first. */
  readonly kinds: readonly MemberKind[];
  /** The libraries that z/OS would search, in order. */
  readonly libraries?: readonly string[];
  readonly from?: Citation;
}

const fileNameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1).toUpperCase();

/** `jcl/PAY01.jcl`, and `PROD.JCL(PAY01)` as some exports name it, both hold member PAY01. */
function memberNameOf(path: string): string {
  const file = fileNameOf(path);
  return /\(([^()]+)\)/.exec(file)?.[1] ?? withoutExtension(file);
}

const withoutExtension = (file: string): string => file.replace(/(?<=.)\.[^.]*$/, '');

/** All the members of an estate, found by name as z/OS would find them in its libraries. */
export class Library {
  readonly members: Member[] = [];
  private readonly byName = new Map<string, Member[]>();

  constructor(
    files: Iterable<SourceFile>,
    private readonly notes: Notes,
    encoding?: string,
  ) {
    for (const file of files) {
      const { path } = file;
      const decoded = 'bytes' in file ? decodeMember(file.bytes, path, encoding) : file;
      if ('unreadable' in decoded) notes.unread.set(path, decoded.unreadable);
      else if ('bytes' in file) {
        const { text } = decoded;
        const digest = createHash('sha256').update(file.bytes).digest('hex');
        this.members.push({ path, name: memberNameOf(path), kind: recognise(text), text, digest });
      }
    }
    this.members.sort((a, b) => byText(a.path, b.path));
    for (const member of this.members) {
      const file = fileNameOf(member.path);
      for (const name of unique([member.name, file, file.split('.', 1)[0] ?? file]))
        getOrCreate(this.byName, name, () => []).push(member);
    }
  }

  ofKind(kind: MemberKind): Member[] {
    return this.members.filter((member) => member.kind === kind);
  }

  /** Of several with one name, the one in a folder named like its library, else the nearest to the caller. */
  find(name: string, search: Search, fits: (member: Member) => boolean = () => true): Member | undefined {
    const { kinds, libraries = [], from } = search;
    let found = (this.byName.get(name) ?? []).filter((member) => kinds.includes(member.kind) && fits(member));
    const keepBest = (score: (member: Member) => number): void => {
      const best = greatest(found.map(score));
      found = found.filter((member) => score(member) === best);
    };
    keepBest(({ kind }) => -kinds.indexOf(kind));
    keepBest((member) => Number(member.name === name));
    for (const library of libraries) keepBest(({ path }) => likeness(path, library));
    if (from) keepBest(({ path }) => sharedFolders(path, from.file));
    const [first] = found;
    if (!first) return undefined;
    const rival = found.find(({ text }) => text !== first.text);
    if (rival) {
      const message = `${first.path} and ${rival.path} are both member ${name}, and differ. The first is used.`;
      this.notes.find('ambiguous-member', message, { file: rival.path, line: 1 });
    }
    this.notes.read.add(first.path);
    return first;
  }
}

/** How many of a library's last qualifiers are the last folders of a path. */
function likeness(path: string, library: string): number {
  const folders = path
    .toUpperCase()
    .replace(/\([^()]*\)[^/]*$|\/?[^/(]*$/, '')
    .split(/[/.]/)
    .reverse();
  return leadingMatches(folders, library.split('.').reverse());
}

const sharedFolders = (a: string, b: string): number => leadingMatches(a.split('/'), b.split('/'));

function leadingMatches(a: readonly string[], b: readonly string[]): number {
  const differs = a.findIndex((part, index) => part !== b[index]);
  return differs === -1 ? a.length : differs;
}
