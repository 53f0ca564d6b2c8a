import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import { enumOf, OriginEnum } from '../enums.js';
import { NodeType } from '../node.types.js';
import { sliceType } from '../slices.js';

const optional = { nullable: true } as const;

@ObjectType('Party', { description: 'A person or a team.' })
export class PartyType {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field({ description: 'person or team.' }) kind!: string;
  @Field(() => String, optional) email!: string | null;
  @Field(() => [String], { description: 'How producers name it in ownership facets.' }) knownAs!: string[];
}

const ContainerEnum = enumOf('Container', 'What a node has an owner from.', {
  DATASET: null,
  NAMESPACE: null,
});

@ObjectType('Ownership')
export class OwnershipType {
  @Field(() => PartyType) party!: PartyType;
  @Field({ description: "owner, steward, custodian or a modeler's own word." }) role!: string;
  @Field(() => ContainerEnum, { ...optional, description: "Null where it is the node's own." })
  inheritedFrom!: string | null;
  @Field(() => OriginEnum, {
    description: 'Not MODELED where a producer names it, by a name that the party is known as.',
  })
  origin!: string;
  @Field(() => PartyType, {
    ...optional,
    description: 'Who held it before, while that party is still defined.',
  })
  handedOverBy!: PartyType | null;
}

@ObjectType('Holding', { description: 'One of node, namespace and term is set.' })
class HoldingType {
  @Field() role!: string;
  @Field(() => NodeType, optional) node!: NodeType | null;
  @Field(() => String, optional) namespace!: string | null;
  @Field(() => ID, optional) term!: string | null;
  @Field(() => PartyType, optional) handedOverBy!: PartyType | null;
}

@ObjectType('ObservedOwner', { description: "An owner as a producer's ownership facet names it." })
export class ObservedOwnerType {
  @Field() name!: string;
  @Field(() => String, optional) role!: string | null;
  @Field(() => [PartyType], { description: 'Those that are known by this name.' }) parties!: PartyType[];
}

@ObjectType('Term')
export class TermType {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field() definition!: string;
  @Field(() => [String]) synonyms!: string[];
  @Field({ description: 'draft, approved or deprecated.' }) status!: string;
  @Field({ description: 'Whatever it is linked to is a critical data element.' }) critical!: boolean;
}

@ObjectType('Check')
export class CheckType {
  @Field({ description: 'The check in words.' }) summary!: string;
  @Field(() => String, optional) description?: string;
  @Field(() => String, optional) require?: string;
  @Field(() => [String], optional) forbid?: readonly string[];
  @Field(() => String, optional) of?: string;
  @Field(() => String, optional) kind?: string;
  @Field(() => [String], optional) types?: readonly string[];
  @Field(() => Boolean, optional) critical?: boolean;
  @Field(() => String, optional) role?: string;
  @Field(() => String, optional) facet?: string;
  @Field(() => Int, optional) days?: number;
}

@ObjectType('Policy')
export class PolicyType {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field(() => String, optional) description?: string;
  @Field(() => String, { ...optional, description: 'classification, retention or regulation.' })
  kind?: string;
  @Field(() => String, optional) retention?: string;
  @Field(() => String, optional) reference?: string;
  @Field(() => String, { ...optional, description: 'downstream, or null.' }) propagates?: string;
}

const PolicyWayEnum = enumOf('PolicyWay', 'How a policy comes to apply to a node.', {
  ATTACHED: 'A modeler put it there.',
  TERM: "It is on one of the node's terms, or on a broader term.",
  DATASET: "It is on the field's dataset.",
  FIELD: 'It is on a field that the node holds or is a part of.',
  UPSTREAM: 'It came along edges.',
});

@ObjectType('PathStep')
export class PathStepType {
  @Field(() => NodeType) node!: NodeType;
  @Field(() => NodeType, { ...optional, description: 'The job between the step before and this one.' })
  via!: NodeType | null;
  @Field({ description: 'No field detail is known of the edge that leads here.' }) coarse!: boolean;
}

@ObjectType('AppliedPolicy')
export class AppliedPolicyType {
  @Field(() => PolicyType) policy!: PolicyType;
  @Field(() => NodeType) node!: NodeType;
  @Field({ description: 'It is not attached to the node itself.' }) inherited!: boolean;
  @Field(() => PolicyWayEnum) through!: string;
  @Field({
    description: 'Every path crosses a coarse, provisional or inferred edge, which may not carry it.',
  })
  uncertain!: boolean;
  @Field(() => TermType, { ...optional, description: 'The term that brings it to the start of its path.' })
  term!: TermType | null;
}

@ObjectType('PolicyException', { description: 'The policy does not pass to or through the node.' })
export class PolicyExceptionType {
  @Field(() => PolicyType) policy!: PolicyType;
  @Field() reason!: string;
  @Field({
    description: 'False once an event has given the node another name, which its approver did not see.',
  })
  inForce!: boolean;
}

@ObjectType('Control', { description: 'How a manual process or a spreadsheet is kept right.' })
export class ControlType {
  @Field(() => PartyType) performer!: PartyType;
  @Field() frequency!: string;
  @Field() description!: string;
  @Field(() => String, { ...optional, description: 'Where the proof of each performance is kept.' })
  evidence?: string;
}

export const PartyPageType = sliceType('PartyPage', PartyType);
export const HoldingPageType = sliceType('HoldingPage', HoldingType);
export const TermPageType = sliceType('TermPage', TermType);
export const PolicyPageType = sliceType('PolicyPage', PolicyType);
export const AppliedPolicyPageType = sliceType('AppliedPolicyPage', AppliedPolicyType);
export const NodeListType = sliceType('NodeList', NodeType);
