import request from 'supertest';

export interface At {
  asOf?: string;
  knownAt?: string;
  commit?: string | number;
  proposal?: string;
}

export type Ref = string | { name: string; namespace?: string; kind?: string; field?: string };

export interface Question {
  at?: At;
  depth?: number;
  lookback?: number;
  directOnly?: boolean;
}

const LINEAGE = `query ($of: NodeRef!, $direction: Direction!, $at: At, $depth: Int, $lookback: Int, $directOnly: Boolean) {
  lineage(of: $of, direction: $direction, at: $at, depth: $depth, lookback: $lookback, directOnly: $directOnly) {
    at { asOf knownAt commit }
    nodes { id kind namespace name field }
    edges { from to via origins validFrom validTo provisional coarse ended direct masking inferred transformations { subtype description } }
    gaps { node reason }
    truncated limits frontier
  }
}`;

const APPLY = `mutation ($source: String!, $dryRun: Boolean! = false, $correct: Boolean! = false, $bypassReview: Boolean! = true) {
  applyModel(source: $source, dryRun: $dryRun, correct: $correct, bypassReview: $bypassReview) {
    commit dryRun
    proposal { id digest state }
    changes { kind subjectName aspect summary validFrom validTo }
    newNodes { kind name nearMatches { namespace name } }
    warnings { line path message }
  }
}`;

const refOf = (of: Ref) => (typeof of === 'string' ? { name: of } : of);

/** Talks to a server over HTTP, as a user's script would. */
export class Client {
  constructor(
    readonly url: string,
    readonly key: string,
  ) {}

  post(path: string) {
    return request(this.url).post(path).auth(this.key, { type: 'bearer' }).type('json');
  }

  /** Sends each event by itself, in order. */
  async send(...events: object[]) {
    for (const event of events) {
      const response = await this.post('/api/v1/lineage').send(event);
      if (response.status !== 201) throw new Error(`${response.status}: ${response.text}`);
    }
  }

  async sendBatch(events: object[]) {
    const response = await this.post('/api/v1/lineage/batch').send(events);
    if (response.body.status !== 'success') throw new Error(`${response.status}: ${response.text}`);
    return response.body;
  }

  /** Gives the data, or throws the first error with its extensions as properties. */
  async graphql(query: string, variables: object = {}) {
    const { body } = await this.post('/graphql').send({ query, variables });
    if (body.errors) throw Object.assign(new Error(body.errors[0].message), body.errors[0].extensions);
    return body.data;
  }

  /** The answer with each id replaced by its node's name, or by `name.field`. `raw` is as it came. */
  async lineage(of: Ref, direction: string, question: Question = {}) {
    const { lineage: raw } = await this.graphql(LINEAGE, { of: refOf(of), direction, ...question });
    const names = new Map<string, string>(
      raw.nodes.map((node) => [node.id, node.field === null ? node.name : `${node.name}.${node.field}`]),
    );
    const nameOf = (id: string) => {
      if (!names.has(id)) throw new Error(`${id} is not among the answer's nodes`);
      return names.get(id)!;
    };
    const edges = raw.edges.map((edge) => ({
      ...edge,
      from: nameOf(edge.from),
      to: nameOf(edge.to),
      via: edge.via && nameOf(edge.via),
    }));
    return {
      ...raw,
      raw,
      nodes: [...names.values()].sort(),
      edges,
      /** Each edge as `from > to`, sorted. */
      pairs: edges.map(({ from, to }) => `${from} > ${to}`).sort(),
      gaps: raw.gaps.map(({ node, reason }) => `${nameOf(node)}: ${reason}`).sort(),
      frontier: raw.frontier.map(nameOf).sort(),
    };
  }

  upstream(of: Ref, question?: Question) {
    return this.lineage(of, 'UPSTREAM', question);
  }

  downstream(of: Ref, question?: Question) {
    return this.lineage(of, 'DOWNSTREAM', question);
  }

  async node(of: Ref, fields: string, at?: At) {
    const query = `query ($of: NodeRef!, $at: At) { node(of: $of, at: $at) { ${fields} } }`;
    return (await this.graphql(query, { of: refOf(of), at })).node;
  }

  /** Oldest first. */
  async history(of: Ref, aspects?: string[], at?: At) {
    const query = `query ($of: NodeRef!, $aspects: [String!], $at: At) {
      history(of: $of, aspects: $aspects, at: $at, first: 1000) { items { aspect origin summary validFrom validTo } }
    }`;
    return (await this.graphql(query, { of: refOf(of), aspects, at })).history.items.reverse();
  }

  /** Takes the text of a model file, or its content as an object. By default it is an administrator's, who bypasses review. */
  async apply(
    model: string | object,
    options: { dryRun?: boolean; correct?: boolean; bypassReview?: boolean } = {},
  ) {
    const source = typeof model === 'string' ? model : JSON.stringify(model, null, 1);
    return (await this.graphql(APPLY, { source, ...options })).applyModel;
  }

  /** Applies it as anyone would, which under review makes a proposal. */
  submit(model: string | object, options: { dryRun?: boolean; correct?: boolean } = {}) {
    return this.apply(model, { ...options, bypassReview: false });
  }

  /** Gives the commit. */
  async approve({ id, digest }: { id: string; digest: string }, bypassReview = false) {
    const query = `mutation ($id: ID!, $digest: String!, $bypassReview: Boolean!) {
      approveProposal(id: $id, digest: $digest, bypassReview: $bypassReview) {
        commit { number actor author approver reason reviewed bypassedReview correction proposal proposalDigest }
      }
    }`;
    return (await this.graphql(query, { id, digest, bypassReview })).approveProposal.commit;
  }

  async store(): Promise<{ commit: string; events: number; claims: number }> {
    return (await this.graphql('{ store { commit events claims } }')).store;
  }
}
