import {
  canonicalName,
  describeName,
  didYouMean,
  isJob,
  type Name,
  type NamedNode,
  namedNode,
  type NodeId,
} from '#model';
import type { FieldReference, Reference } from './model-schema.js';
import type { Path, Problems } from './problems.js';

type Kind = 'DATASET' | 'JOB';

/** Resolves a model's handles and names to nodes. */
export class Handles {
  readonly nodes = new Map<NodeId, NamedNode & { readonly path: Path }>();
  private readonly handles = new Map<string, { node: NamedNode; path: Path }>();

  constructor(
    private readonly problems: Problems,
    private readonly brokenIds: ReadonlySet<unknown>,
  ) {}

  declare(kind: Kind, entry: Name & { readonly id?: string | null }, path: Path): void {
    const node = this.named(kind, entry, path);
    if (entry.id == null) return;
    const earlier = this.handles.get(entry.id);
    if (!earlier) this.handles.set(entry.id, { node, path });
    else if (earlier.node.id !== node.id) {
      const where = this.problems.placeOf(earlier.path);
      this.problems.error(
        [...path, 'id'],
        `"${entry.id}" already stands for ${describeName(earlier.node)}, at ${where}`,
      );
    }
  }

  /** With no kind given, a handle may be of either, and a name is a dataset's. */
  resolve(reference: Reference, path: Path, kind?: Kind): NodeId | null {
    if (typeof reference !== 'string') return this.named(kind ?? 'DATASET', reference, path).id;
    const id = this.handles.get(reference)?.node.id;
    if (id !== undefined && (kind === undefined || isJob(id) === (kind === 'JOB'))) return id;
    const noun = kind === 'JOB' ? 'job' : 'dataset';
    if (id !== undefined) this.problems.error(path, `"${reference}" is not a ${noun}`);
    else if (!this.brokenIds.has(reference)) {
      const hint = didYouMean(reference, this.handles.keys());
      this.problems.error(path, `no ${noun} in this file has the id "${reference}".${hint}`);
    }
    return null;
  }

  resolveField(reference: FieldReference, path: Path): { dataset: NodeId; field: string } | null {
    const [, handle, rest] = typeof reference === 'string' ? (/^([^.]+)\.(.+)$/s.exec(reference) ?? []) : [];
    const { dataset, field } = typeof reference === 'string' ? { dataset: handle, field: rest } : reference;
    if (dataset === undefined || field == null) {
      this.problems.error(path, `${JSON.stringify(reference)} must be a handle, a dot, then the field`);
      return null;
    }
    const id = this.resolve(dataset, path, 'DATASET');
    return id === null ? null : { dataset: id, field: canonicalName(field) };
  }

  /** The same, where a handle alone stands for all of its dataset. */
  resolveFieldOrWhole(
    reference: FieldReference,
    path: Path,
  ): { dataset: NodeId; field: string | null } | null {
    const hasField = typeof reference === 'string' ? reference.includes('.') : reference.field != null;
    if (hasField) return this.resolveField(reference, path);
    const dataset = this.resolve(
      typeof reference === 'string' ? reference : reference.dataset,
      path,
      'DATASET',
    );
    return dataset === null ? null : { dataset, field: null };
  }

  private named(kind: Kind, name: Name, path: Path): NamedNode {
    const node = namedNode(kind, name);
    if (!this.nodes.has(node.id)) this.nodes.set(node.id, { ...node, path });
    return node;
  }
}
