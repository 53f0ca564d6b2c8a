import { Field, Int, ObjectType } from '@nestjs/graphql';
import type { Instant } from '#time';
import { enumOf } from '../enums.js';
import { PartyType, PolicyType } from '../governance/types.js';
import { NodeType } from '../node.types.js';
import { InstantScalar } from '../scalars.js';

const SeverityEnum = enumOf('ImpactSeverity', 'What a change does to a node.', {
  BREAKS: 'It fails, goes stale or loses an input that nothing replaces.',
  CHANGES: 'It is still produced, but not as it was.',
  AFFECTED: 'It depends on the subject. No change was named.',
});

const CriticalityEnum = enumOf('Criticality', 'How much it matters that a node is hit.', {
  CRITICAL: 'It is a critical data element, or one of its affected fields is.',
  REGULATED: 'A policy of the kind regulation applies.',
  ORDINARY: null,
});

const ImpactLimitEnum = enumOf('ImpactLimit', 'What left an answer incomplete.', {
  EDGES: 'A walk met too many edges.',
  TIMES: 'The change takes effect at too many different times.',
});

@ObjectType({ isAbstract: true })
class EffectType {
  @Field(() => NodeType) node!: NodeType;
  @Field(() => SeverityEnum) severity!: string;
  @Field({ description: 'Why, in a sentence.' }) reason!: string;
  @Field({ description: 'Its best path crosses a coarse, provisional or inferred edge.' })
  uncertain!: boolean;
  @Field({ description: 'Its best path passes a filter or a join.' }) indirect!: boolean;
  @Field({ description: 'Every path has an edge that ended within the lookback.' }) ended!: boolean;
  @Field(() => InstantScalar, {
    description: 'For a model or a proposal, the first time at which it is so hit. Otherwise asOf.',
  })
  effectiveFrom!: Instant;
  @Field(() => CriticalityEnum) criticality!: string;
  @Field(() => [String], { description: 'What gives it that criticality.' }) rankedFor!: string[];
}

@ObjectType('AffectedField', { description: 'A field, or a line of a report.' })
export class AffectedFieldType extends EffectType {
  @Field({
    description:
      "For a model or a proposal: a report's line could be followed back to declared origins, and no longer can.",
  })
  becomesUntraced!: boolean;
}

@ObjectType('Affected', { description: 'A report, another dataset or a job.' })
export class AffectedType extends EffectType {
  @Field(() => [AffectedFieldType], { description: 'Those that are hit, the most critical first.' })
  fields!: AffectedFieldType[];
}

@ObjectType('Stake')
class StakeType {
  @Field(() => NodeType) node!: NodeType;
  @Field() role!: string;
}

@ObjectType('OwnerToTell')
class OwnerToTellType {
  @Field(() => PartyType) party!: PartyType;
  @Field(() => [StakeType], { description: 'What of theirs is hit.' }) stakes!: StakeType[];
}

@ObjectType('TouchedPolicy')
class TouchedPolicyType {
  @Field(() => PolicyType) policy!: PolicyType;
  @Field(() => [NodeType], { description: 'The datasets and jobs where it applies to what is hit.' })
  nodes!: NodeType[];
}

@ObjectType('Impact', {
  description: 'One whole answer, like Lineage. Each list has the most critical first.',
})
export class ImpactType {
  @Field({ description: 'The question in words.' }) title!: string;
  @Field(() => Int) lookback!: number;
  @Field(() => [String]) notes!: string[];
  @Field(() => [AffectedType]) reports!: AffectedType[];
  @Field(() => [AffectedType], { description: 'Those that are no reports.' }) datasets!: AffectedType[];
  @Field(() => [AffectedType]) jobs!: AffectedType[];
  @Field(() => [OwnerToTellType]) owners!: OwnerToTellType[];
  @Field(() => [NodeType], {
    description: 'The affected datasets and jobs that nobody holds in the role of owner.',
  })
  unowned!: NodeType[];
  @Field(() => [NodeType], {
    description: 'Other reports, which take none of the changed values but are fed by a job that breaks.',
  })
  stalledReports!: NodeType[];
  @Field(() => [TouchedPolicyType]) policies!: TouchedPolicyType[];
  @Field({ description: 'More may be affected than is listed.' }) truncated!: boolean;
  @Field(() => [ImpactLimitEnum]) limits!: string[];
}
