import DataLoader from 'dataloader';
import { type GraphNode, perView, type View } from '#lineage';
import { getOrCreate, type Name, type NodeId, VarveError } from '#model';
import { formatInstant, type Instant } from '#time';

const QUESTIONS_A_QUERY = 5000;

export interface Page {
  readonly limit: number;
  readonly offset: number;
}

export const pageOf = <T>(items: readonly T[], { limit, offset }: Page): T[] =>
  items.slice(offset, offset + limit);

export const nameOf = ({ namespace, name }: Name): Name => ({ namespace, name });

export const timeOf = (at: Instant | null | undefined): string | null =>
  at == null ? null : formatInstant(at);

/** In Marquez's words. */
export const notFound = (what: string, name: string): VarveError =>
  new VarveError('NOT_FOUND', `${what} '${name}' not found.`);

/** Marquez's answers cannot say that they are cut short, so one that would be is refused. */
export function checkSize(size: number, limit: number, what: string, remedy: string): void {
  if (size > limit)
    throw new VarveError('TOO_LARGE', `The answer is past the limit of ${limit} ${what}. ${remedy}`);
}

/**
 * Lets each item of a page ask for itself, while the store is asked once for them all. Questions gather while the
 * last are being answered, so that a page whose items have fallen out of step does not take every connection.
 * An id is asked about only once.
 */
export function gathered<Question, Answer>(
  answerAll: (view: View, questions: readonly Question[]) => Promise<readonly Answer[]>,
): (view: View, question: Question) => Promise<Answer> {
  const loaderIn = perView((view) => {
    let answering: Promise<unknown> = Promise.resolve();
    return new DataLoader<Question, Answer>(
      (questions) => {
        const answers = answering.then(() => answerAll(view, questions));
        answering = answers.catch(() => undefined);
        return answers;
      },
      {
        maxBatchSize: QUESTIONS_A_QUERY,
        cache: false,
        batchScheduleFn: (ask) => void answering.then(() => setImmediate(ask)),
      },
    );
  });
  const answersIn = perView(() => new Map<Question, Promise<Answer>>());
  return (view, question) => {
    const ask = (): Promise<Answer> => loaderIn(view).load(question);
    return typeof question === 'object' ? ask() : getOrCreate(answersIn(view), question, ask);
  };
}

export const mapAll = <T, R>(items: Iterable<T>, work: (item: T) => Promise<R>): Promise<R[]> =>
  Promise.all([...items].map((item) => work(item)));

/** Works it out once for each node of a view. */
export function oncePerNode<R>(work: (node: GraphNode) => Promise<R>): (node: GraphNode) => Promise<R> {
  const resultsIn = perView<Map<NodeId, Promise<R>>>(() => new Map());
  return (node) => getOrCreate(resultsIn(node.view), node.id, () => work(node));
}
