import type { Name } from '#model';
import { type Dates, type Moment, MOMENT_FIELDS } from './output.js';
import { type Match, MATCH_FIELDS } from './suggestions.js';

export const NODE_FIELDS = `id kind namespace name field type system aliases { namespace name }
  owners { party { id name } role } terms { id name definition } policies { policy { id name } inherited uncertain } isOrigin droppedAt`;

export interface AnswerNode extends Name {
  readonly id: string;
  readonly kind: 'DATASET' | 'JOB' | 'FIELD';
  readonly field: string | null;
  readonly type: string | null;
  readonly system: string;
  readonly aliases: readonly Name[];
  readonly owners: readonly { party: { name: string }; role: string }[];
  readonly terms: readonly { name: string; definition: string }[];
  readonly policies: readonly { policy: { name: string }; uncertain: boolean }[];
  readonly isOrigin: boolean;
  readonly droppedAt: string | null;
}

export interface AnswerEdge extends Dates {
  readonly from: string;
  readonly to: string;
  readonly via: string | null;
  readonly origins: readonly string[];
  readonly provisional: boolean;
  readonly coarse: boolean;
  readonly ended: boolean;
  readonly lastSeenAt: string | null;
  readonly direct: boolean | null;
  readonly masking: boolean | null;
  readonly inferred: boolean;
  readonly transformations: readonly { subtype: string | null; description: string | null }[];
}

export interface AnswerCalculation {
  readonly node: string;
  readonly job: { readonly name: string };
  readonly kind: 'FIELD' | 'FILTER' | 'WHOLE';
  readonly field: string | null;
  readonly expression: string;
  readonly changedAt: string | null;
  readonly previous: string | null;
}

export interface Answer {
  readonly at: Moment;
  readonly nodes: readonly [AnswerNode, ...AnswerNode[]];
  readonly edges: readonly AnswerEdge[];
  /** Only a field's trace has them. */
  readonly calculations?: readonly AnswerCalculation[];
  readonly gaps: readonly {
    node: string;
    reason: 'NO_WRITER' | 'WRITER_ENDED' | 'UNKNOWN_INPUTS' | 'BLIND_SPOT';
    suggestions: readonly Match[];
  }[];
  readonly blindSpots: readonly {
    id: string;
    node: { id: string; namespace: string; name: string };
    description: string;
    accepted: { by: { name: string } | null; reason: string } | null;
  }[];
  readonly truncated: boolean;
  readonly limits: readonly ('DEPTH' | 'EDGES')[];
  readonly frontier: readonly string[];
  readonly rollup: {
    readonly systems: readonly { name: string; nodes: readonly string[] }[];
    readonly links: readonly { from: string; to: string; via: readonly string[] }[];
  };
}

export const LINEAGE = `query ($of: NodeRef!, $direction: Direction!, $at: At, $depth: Int, $lookback: Int, $directOnly: Boolean, $ofField: Boolean! = false) {
  lineage(of: $of, direction: $direction, at: $at, depth: $depth, lookback: $lookback, directOnly: $directOnly) {
    ${MOMENT_FIELDS}
    nodes { ${NODE_FIELDS} }
    edges {
      from to via origins validFrom validTo provisional coarse ended lastSeenAt direct masking inferred
      transformations { direct subtype masking description }
    }
    gaps { node reason suggestions { ${MATCH_FIELDS} } }
    blindSpots { id kind node { id namespace name } description ended accepted { by { name } reason } }
    calculations @include(if: $ofField) { node job { name } kind field expression origin changedAt previous }
    truncated limits frontier
    rollup { systems { name nodes } links { from to via edgeCount } }
  }
}`;

export function titleOf({ name, field }: Pick<AnswerNode, 'name' | 'field'>): string {
  return field === null ? name : `${name} › ${field}`;
}

export function describeOwners({ owners }: AnswerNode): string {
  return owners.map(({ party, role }) => `${role} ${party.name}`).join(', ');
}

export function describePolicy({ policy, uncertain }: AnswerNode['policies'][number]): string {
  return `policy ${policy.name}${uncertain ? ' (uncertain)' : ''}`;
}
