import { Args, ArgsType, Context, Field, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { IsOptional, MaxLength } from 'class-validator';
import * as lineage from '#lineage';
import type { GraphNode } from '#lineage';
import { MAX_NAME_LENGTH, type Name, type NodeKind, type Tag } from '#model';
import type { Instant } from '#time';
import { Allow, READERS } from './allow.js';
import { NodeArgs, PageArgs } from './common.inputs.js';
import type { RequestContext } from './context.js';
import { NodeKindEnum } from './enums.js';
import * as types from './node.types.js';
import { momentOf, MomentType, openPage, type Page, pageOf } from './paging.js';
import { InstantScalar } from './scalars.js';
import { nestedList } from './slices.js';

@ArgsType()
class SearchArgs extends PageArgs {
  @Field({ description: 'A part of the name, in any letter case.' })
  @MaxLength(MAX_NAME_LENGTH)
  text!: string;

  @Field(() => NodeKindEnum, { nullable: true, description: 'Datasets and jobs unless given.' })
  kind?: NodeKind | null;

  @Field(() => String, { nullable: true })
  @IsOptional()
  @MaxLength(MAX_NAME_LENGTH)
  namespace?: string | null;
}

// Field resolvers take the node with no decorator, which lets Nest call them with no wrapper.
@Resolver(() => types.NodeType)
export class NodeResolver {
  @Allow(...READERS)
  @Query(() => types.NodeType, {
    nullable: true,
    description: 'Null for a name that no commit up to that moment knows.',
  })
  async node(@Args() { of, at }: NodeArgs, @Context() context: RequestContext): Promise<GraphNode | null> {
    return lineage.findNode(await context.view(at), of);
  }

  @Allow(...READERS)
  @Query(() => types.NodePageType, { description: 'Datasets, jobs or fields by name, the closest first.' })
  async search(@Args() args: SearchArgs, @Context() context: RequestContext): Promise<Page<GraphNode>> {
    const { text, kind = null, namespace = null, first } = args;
    const { view, after } = await openPage(context, args);
    const offset = after?.[1] ?? 0;
    const { nodes, more } = await lineage.searchNodes(view, { text, kind, namespace }, offset, first);
    return pageOf(view, nodes, more, () => [0, offset + first]);
  }

  @ResolveField(() => MomentType)
  at(node: GraphNode): MomentType {
    return momentOf(node.view);
  }

  @ResolveField(() => String, {
    nullable: true,
    description: 'Such as table, report or manual-process; for a field, its data type.',
  })
  type(node: GraphNode): Promise<string | null> {
    return lineage.typeOf(node);
  }

  @ResolveField(() => String, { description: 'Its namespace, unless a modeler names one.' })
  system(node: GraphNode): Promise<string> {
    return lineage.systemOf(node);
  }

  @ResolveField(() => String, { nullable: true })
  description(node: GraphNode): Promise<string | null> {
    return lineage.descriptionOf(node);
  }

  @ResolveField(() => [types.NameType], {
    description: 'Its other names at that moment; any of them finds it.',
  })
  aliases(node: GraphNode): Name[] {
    return lineage.aliasesOf(node);
  }

  @ResolveField(() => [types.TagType])
  tags(node: GraphNode): Promise<Tag[]> {
    return lineage.tagsOf(node);
  }

  @ResolveField(() => [types.SchemaFieldType], {
    description: "A dataset's observed fields, then those that only a model or a field edge names.",
    complexity: nestedList,
  })
  async fields(node: GraphNode): Promise<types.SchemaFieldType[]> {
    const fields = node.kind === 'DATASET' ? await lineage.knownFieldsOf(node) : [];
    return fields.map((field) => ({ ...field, node: lineage.graphNode(node.view, node.names, field.name) }));
  }

  @ResolveField(() => Boolean, { description: 'A modeler says that data is captured here.' })
  isOrigin(node: GraphNode): Promise<boolean> {
    return lineage.isOrigin(node);
  }

  @ResolveField(() => InstantScalar, { nullable: true })
  retiredAt(node: GraphNode): Instant | null {
    return lineage.retiredAt(node);
  }

  @ResolveField(() => InstantScalar, {
    nullable: true,
    description: 'When an event dropped the dataset. Null once it has been written again.',
  })
  droppedAt(node: GraphNode): Promise<Instant | null> {
    return lineage.droppedAt(node);
  }

  @ResolveField(() => String, {
    nullable: true,
    description: 'Changes when the names or types of its observed fields do.',
  })
  schemaVersion(node: GraphNode): Promise<string | null> {
    return lineage.schemaVersionOf(node);
  }

  @ResolveField(() => types.NodeType, {
    nullable: true,
    description: 'The job that this one last ran under.',
  })
  parent(node: GraphNode): Promise<GraphNode | null> {
    return lineage.parentOf(node);
  }

  @ResolveField(() => [types.NodeType], {
    description: 'From its parent up. A circle ends where it would repeat.',
    complexity: nestedList,
  })
  ancestors(node: GraphNode): Promise<GraphNode[]> {
    return lineage.ancestorsOf(node);
  }

  @ResolveField(() => [types.NodeType], { complexity: nestedList })
  children(node: GraphNode): Promise<GraphNode[]> {
    return lineage.childrenOf(node);
  }

  @ResolveField(() => [types.DisagreementType])
  disagreements(node: GraphNode): Promise<lineage.Disagreement[]> {
    return lineage.disagreementsOf(node);
  }
}
