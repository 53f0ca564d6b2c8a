import type { Card, Citation } from '../members/cards.js';
import type { Notes } from '../report/notes.js';
import type { Definition, Job, Step } from './job.js';
import { itemsOf, operandNamed, unquote } from './operands.js';
import { tidyName } from './symbols.js';

export interface DatasetName {
  /** Without generation or member. A temporary dataset's begins with `&`. */
  readonly base: string;
  readonly member?: string;
  /** As written: `+1`, `0` or `G0012V00`. */
  readonly generation?: string;
}

/** What one DD statement stands for. */
export type Allocation = { readonly at: Citation } & (
  | { readonly kind: 'dummy' | 'print' | 'internal-reader' }
  | { readonly kind: 'in-stream'; readonly cards: readonly Card[] }
  | DatasetAllocation
);

export interface DatasetAllocation {
  readonly kind: 'dataset';
  readonly name: DatasetName;
  readonly status: string;
  readonly disposition: string;
  /** Its RECFM, where the statement gives one. */
  readonly format: string | null;
  readonly recordLength?: number;
  /** The statement shows that it is no library. */
  readonly isSequential?: boolean;
  readonly at: Citation;
}

export interface AllocatedStep extends Omit<Step, 'dds'> {
  readonly dds: ReadonlyMap<string, readonly Allocation[]>;
}

export interface AllocatedJob extends Omit<Job, 'steps'> {
  readonly steps: readonly AllocatedStep[];
}

export function datasetName(written: string): DatasetName {
  const [, name = '', inner] = /^(.*?)(?:\(([^()]*)\))?$/s.exec(tidyName(unquote(written))) ?? [];
  const absolute = /^(.+)\.(G\d{4}V\d\d)$/s.exec(name);
  if (absolute) return { base: absolute[1] ?? '', generation: absolute[2] };
  if (!inner) return { base: name };
  return /^[-+]?\d+$|^[-+]|^[&%]+\w*(GEN|GDG)/.test(inner)
    ? { base: name, generation: inner }
    : { base: name, member: inner };
}

/** The longest is that of a UNIX file. */
export const isUsableName = (name: string): boolean => name !== '' && name.length <= 1023;

/** To JES, a name that is all one undefined symbol is temporary too. */
export const isTemporary = ({ base }: DatasetName): boolean => /^&&|^&[\w@#$]+$/.test(base);

/** The job's steps with each DD resolved, through its referbacks, to what it stands for. */
export function allocate(job: Job, notes: Notes): AllocatedStep[] {
  const done: AllocatedStep[] = [];
  const latest = new Map<string, AllocatedStep>();
  for (const [index, step] of job.steps.entries()) {
    const dds = new Map<string, readonly Allocation[]>();
    const referredBy = (reference: string, scope: readonly string[]): Allocation | undefined => {
      const names = reference.toUpperCase().split('.').slice(1);
      const dd = names.pop() ?? '';
      if (names.length === 0) return dds.get(dd)?.[0];
      for (let depth = scope.length; depth >= 0; depth--) {
        const found = latest.get([...scope.slice(0, depth), ...names].join('.'))?.dds.get(dd);
        if (found) return found[0];
      }
      return undefined;
    };
    const postponed = new Set<string>();
    for (const { name, parts } of step.dds) {
      if (dds.has(name)) continue;
      const definitions = parts.flatMap((part) => {
        const later = part.keywords.get('DDNAME')?.text;
        if (later === undefined) return [part];
        if (later !== name) postponed.add(later);
        return step.dds.find((dd) => dd.name === later)?.parts ?? [];
      });
      const all = definitions.map((part) => allocationOf(part, `&&${index}.${name}`, referredBy, notes));
      // Reading ends at a dummy, whatever is concatenated after it.
      const dummy = all.findIndex(({ kind }) => kind === 'dummy');
      dds.set(name, dummy === -1 ? all : all.slice(0, dummy + 1));
    }
    for (const name of postponed) dds.delete(name);
    const linked = step.program?.startsWith('*.')
      ? referredBy(step.program, step.path.slice(0, -1))
      : undefined;
    const program = (linked?.kind === 'dataset' ? linked.name.member : undefined) ?? step.program;
    const allocated = { ...step, program, dds };
    done.push(allocated);
    latest.set(step.path.join('.'), allocated);
  }
  return done;
}

function allocationOf(
  { positional, keywords, data, scope, at }: Definition,
  unnamed: string,
  referredBy: (reference: string, scope: readonly string[]) => Allocation | undefined,
  notes: Notes,
): Allocation {
  const written = keywords.get('DSN')?.text ?? '';
  if (positional === 'DUMMY' || written.toUpperCase() === 'NULLFILE') return { kind: 'dummy', at };
  if (positional !== null) return { kind: 'in-stream', cards: data, at };
  const sysout = keywords.get('SYSOUT');
  if (sysout) return { kind: /\bINTRDR\b/.test(sysout.text) ? 'internal-reader' : 'print', at };

  const [status, disposition] = itemsOf(keywords.get('DISP')).map(({ text }) => text.toUpperCase());
  const dcb = keywords.get('DCB');
  const attribute = (key: string): string | undefined =>
    keywords.get(key)?.text ??
    (dcb?.word.startsWith(`${key}=`)
      ? dcb.word.slice(key.length + 1)
      : operandNamed(dcb?.list ?? [], key)?.text);
  const quantities = itemsOf(keywords.get('SPACE'))[1];
  const lacksDirectory =
    (status || 'NEW') === 'NEW' &&
    quantities !== undefined &&
    itemsOf(quantities).length < 3 &&
    !['DSNTYPE', 'LIKE', 'DATACLAS'].some((key) => keywords.has(key));
  const use = {
    kind: 'dataset' as const,
    status: status || 'NEW',
    disposition: disposition ?? '',
    format: attribute('RECFM') ?? null,
    recordLength: Number(attribute('LRECL')) || undefined,
    isSequential: attribute('DSORG')?.startsWith('PS') ?? (lacksDirectory || keywords.has('LABEL')),
    at,
  };
  const path = keywords.get('PATH');
  if (path) {
    const writes = /OWRONLY|OCREAT|OAPPEND/.test(keywords.get('PATHOPTS')?.text ?? '');
    return { ...use, name: { base: unquote(path.text) || unnamed }, status: writes ? 'NEW' : 'SHR' };
  }
  if (!written.startsWith('*.')) {
    const name = datasetName(written);
    return { ...use, name: name.base === '' ? { base: unnamed } : name };
  }
  const earlier = referredBy(written, scope);
  if (earlier?.kind === 'dataset') return { ...use, name: earlier.name };
  if (!earlier) notes.problem(`the referback ${written} names no earlier DD`, at);
  return { kind: 'dummy', at };
}
