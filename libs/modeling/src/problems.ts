import { count, uniqueBy, VarveError } from '#model';

/** The keys and indexes that lead to a value of a model. */
export type Path = readonly (string | number)[];

export interface Position {
  readonly line: number;
  readonly column: number;
}

export interface Problem extends Partial<Position> {
  readonly path: string;
  readonly message: string;
}

/** Finds where a value stands in its file. A model that came through the API has no lines. */
export type Locator = (path: Path) => Position | null;

export function formatPath(path: Path): string {
  return path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : index === 0 ? step : `.${step}`))
    .join('');
}

export function formatProblem({ line, path, message }: Problem): string {
  return [line === undefined ? [] : `line ${line}`, path === '' ? [] : path, message].flat().join(': ');
}

const SHOWN_IN_MESSAGE = 100;

/** Gathers all that is wrong with a model, so that one attempt shows every error. */
export class Problems {
  private readonly errors: Problem[] = [];
  private readonly notes: Problem[] = [];

  constructor(private readonly locate: Locator = () => null) {}

  error(path: Path, message: string): void {
    this.errors.push(this.problem(path, message));
  }

  warn(path: Path, message: string): void {
    this.notes.push(this.problem(path, message));
  }

  /** For a message that points at a second place. */
  placeOf(path: Path): string {
    const position = this.locate(path);
    return position ? `line ${position.line}` : formatPath(path);
  }

  warnings(): Problem[] {
    return inFileOrder(this.notes);
  }

  refuseIfAny(): void {
    if (this.errors.length > 0) throw invalidModel(this.errors);
  }

  private problem(path: Path, message: string): Problem {
    return { ...this.locate(path), path: formatPath(path), message };
  }
}

export function invalidModel(errors: readonly Problem[]): VarveError {
  const problems = inFileOrder(errors);
  const lines = problems.slice(0, SHOWN_IN_MESSAGE).map(formatProblem);
  const title = `The model has ${count(problems.length, 'error')}, so nothing was changed.`;
  return new VarveError('INVALID_MODEL', [title, ...lines].join('\n'), { problems });
}

function inFileOrder(problems: readonly Problem[]): Problem[] {
  return uniqueBy(problems, formatProblem).sort(
    (a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0),
  );
}
