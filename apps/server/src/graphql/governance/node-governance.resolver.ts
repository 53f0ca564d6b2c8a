import { ResolveField, Resolver } from '@nestjs/graphql';
import * as governance from '#governance';
import type { GraphNode } from '#lineage';
import type { RequestContext } from '../context.js';
import { NodeType } from '../node.types.js';
import { costly } from '../slices.js';
import { AttestationType } from './coverage.types.js';
import * as types from './types.js';

@Resolver(() => NodeType)
export class NodeGovernanceResolver {
  @ResolveField(() => [types.OwnershipType], {
    description: "For each role, those of the nearest of the node, a field's dataset and the namespace.",
  })
  owners(node: GraphNode): Promise<governance.Ownership[]> {
    return governance.ownersOf(node);
  }

  @ResolveField(() => Boolean, {
    description: 'The caller belongs to an owner, and so may attest and file it.',
  })
  mine(node: GraphNode, _args: unknown, { principal }: RequestContext): Promise<boolean> {
    return governance.answersFor(principal, node);
  }

  @ResolveField(() => [types.ObservedOwnerType])
  observedOwners(node: GraphNode): Promise<object[]> {
    return governance.observedOwnersOf(node);
  }

  @ResolveField(() => [types.TermType])
  terms(node: GraphNode): Promise<governance.DefinedTerm[]> {
    return governance.termsOf(node);
  }

  @ResolveField(() => Boolean, { description: 'A critical data element, by its own mark or by a term.' })
  critical(node: GraphNode): Promise<boolean> {
    return governance.isCritical(node);
  }

  @ResolveField(() => [types.AppliedPolicyType], { description: 'A dataset has those of its fields too.' })
  policies(node: GraphNode): Promise<governance.AppliedPolicy[]> {
    return governance.policiesOf(node);
  }

  @ResolveField(() => [types.PolicyExceptionType])
  exceptions(node: GraphNode): Promise<governance.PolicyException[]> {
    return governance.exceptionsOf(node);
  }

  @ResolveField(() => [types.ControlType])
  controls(node: GraphNode): Promise<governance.AppliedControl[]> {
    return governance.controlsOf(node);
  }

  @ResolveField(() => AttestationType, {
    nullable: true,
    description: 'Of the attested moments up to asOf, the latest, and how it stands.',
    ...costly(40),
  })
  attestation(node: GraphNode, _args: unknown, context: RequestContext): Promise<governance.Standing | null> {
    return governance.attestationOf(node, context.views);
  }
}
