import { byText, type Name, type NamedNode, namedNode, type NodeId } from '#model';

/** Gives the id of each node that an event names, and remembers the names. */
export class Names {
  private readonly nodes = new Map<NodeId, NamedNode>();

  dataset(name: Name): NodeId {
    return this.add(namedNode('DATASET', name));
  }

  job(name: Name): NodeId {
    return this.add(namedNode('JOB', name));
  }

  all(): NamedNode[] {
    return [...this.nodes.values()].sort((a, b) => byText(a.id, b.id));
  }

  private add(node: NamedNode): NodeId {
    this.nodes.set(node.id, node);
    return node.id;
  }
}
