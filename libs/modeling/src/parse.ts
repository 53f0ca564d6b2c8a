import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, YAMLParseError } from 'yaml';
import { messageOf, VarveError } from '#model';
import { dataOf, readYaml } from '#yaml';
import type { Citing } from './citing.js';
import { invalidModel, type Locator, type Path, type Position } from './problems.js';

export const MAX_MODEL_CHARACTERS = 8 * 2 ** 20;

/** A model as plain data, not yet checked. */
export interface ModelSource {
  readonly data: unknown;
  readonly locate?: Locator;
  readonly citing?: Citing;
  /** What the model says stays, and this comes on top. */
  readonly adds?: true;
}

/** Reads YAML, of which JSON is a part. */
export function parseModel(text: string): ModelSource {
  if (text.length > MAX_MODEL_CHARACTERS) {
    throw new VarveError(
      'TOO_LARGE',
      'The model file is past the limit of 8 MB. Split it into several models.',
    );
  }
  const lines = new LineCounter();
  const positionAt = (offset: number): Position => {
    const { line, col } = lines.linePos(offset);
    return { line: Math.max(line, 1), column: col };
  };
  const problemAt = (offset: number, message: string): Position & { path: ''; message: string } => ({
    ...positionAt(offset),
    path: '',
    message,
  });

  const source = text.replace(/\r\n?/g, '\n');
  // Text that is copied from a web page holds no-break spaces, which nobody can see.
  const hintAt = (offset: number): string => {
    const { line } = positionAt(offset);
    return source.slice(lines.lineStarts[line - 1], lines.lineStarts[line]).includes('\u00A0')
      ? '. This line holds a no-break space, which YAML does not take for a space'
      : '';
  };

  let documents: Document.Parsed[];
  try {
    // The failsafe schema leaves 0012, 1.10 and "no" as the names that they are.
    documents = readYaml(
      source,
      { schema: 'failsafe', customTags: ['null', 'bool'], merge: true, stringKeys: true },
      lines,
    ).filter((one) => one.errors.length > 0 || !isEmpty(one));
  } catch (error) {
    throw error instanceof YAMLParseError ? invalidModel([problemAt(error.pos[0], error.message)]) : error;
  }

  const [document, second] = documents;
  const errors = documents
    .flatMap((one) => one.errors)
    .map(({ pos: [offset], message }) => problemAt(offset, message + hintAt(offset)));
  if (second)
    errors.push(problemAt(second.range[0], 'a file holds one model; this starts a second document'));
  if (errors.length > 0) throw invalidModel(errors);
  if (!document)
    throw invalidModel([problemAt(0, 'the file is empty; a model starts with "model:" and "validFrom:"')]);
  try {
    return {
      data: dataOf(document),
      locate: (path) => positionAt(offsetOf(document, path)),
    };
  } catch (error) {
    const alias = /: (\S+)$/.exec(messageOf(error))?.[1];
    throw invalidModel([problemAt(Math.max(0, alias ? text.indexOf(`*${alias}`) : 0), messageOf(error))]);
  }
}

function isEmpty({ contents }: Document): boolean {
  return contents === null || (isScalar(contents) && contents.value === null);
}

/** Where the value at the path starts, or the nearest thing to it that is in the file. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    const start: unknown = isSeq(node) && typeof step === 'number' ? node.items[step] : pair?.key;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}
