import { createHash } from 'node:crypto';
import { byText, getOrCreate, unique } from '#model';
import type { Notes } from '../report/notes.js';
import type { Citation } from './cards.js';
import { decodeMember } from './decode.js';
import { best, likeness, sharedFolders } from './nearest.js';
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

export interface Search {
  /** The kinds that will do, the likeliest first. */
  readonly kinds: readonly MemberKind[];
  /** The libraries that z/OS would search, in order. */
  readonly libraries?: readonly string[];
  readonly from: Citation;
}

interface Found {
  readonly member: Member;
  /** Another member with another text would do as well. */
  readonly guessed: boolean;
}

type Fits = (member: Member) => boolean;

const fileNameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1).toUpperCase();

/** `jcl/PAY01.jcl`, and `PROD.JCL(PAY01)` as some exports name it, both hold member PAY01. */
export function memberNameOf(path: string): string {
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

  /** The members that a name may stand for, wherever they lie. */
  named(name: string, kinds: readonly MemberKind[], fits: Fits = () => true): readonly Member[] {
    const found = (this.byName.get(name) ?? []).filter(
      (member) => kinds.includes(member.kind) && fits(member),
    );
    return best(
      best(found, ({ kind }) => -kinds.indexOf(kind)),
      (member) => Number(member.name === name),
    );
  }

  /** Of several with one name, the one in a folder named like its library, else the nearest to the caller. */
  find(name: string, { kinds, libraries = [], from }: Search, fits?: Fits): Found | undefined {
    let found = this.named(name, kinds, fits);
    for (const library of libraries) found = best(found, ({ path }) => likeness(path, library));
    const [member, ...others] = best(found, ({ path }) => sharedFolders(path, from.file));
    if (!member) return undefined;
    const rival = others.find(({ text }) => text !== member.text);
    if (rival)
      this.notes.ambiguous(member.path, rival.path, 'The first is used, and its edges are provisional.');
    this.notes.read.add(member.path);
    return { member, guessed: rival !== undefined };
  }
}
