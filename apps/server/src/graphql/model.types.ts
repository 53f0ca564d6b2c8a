import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import { ChangeKindEnum, ModelHomeEnum, NodeKindEnum } from './enums.js';
import { NameType } from './node.types.js';
import { pageType } from './paging.js';
import { JsonScalar } from './scalars.js';

@ObjectType('Model')
class ModelType {
  @Field() name!: string;
  @Field(() => ModelHomeEnum) keptIn!: string;
}

export const ModelPageType = pageType('ModelPage', ModelType);

@ObjectType('NodeName', { description: 'A dataset or job, which need not be on record.' })
class NodeNameType extends NameType {
  @Field(() => NodeKindEnum) kind!: string;
}

@ObjectType('ModelChange', { description: 'A claim, over just the period that it gains or loses.' })
export class ModelChangeType {
  @Field(() => ChangeKindEnum) kind!: string;
  @Field(() => ID) subject!: string;
  @Field(() => String, { nullable: true, description: 'Null where the subject is no node.' }) subjectName!:
    string | null;
  @Field(() => NodeNameType, { nullable: true, description: 'The subject or, for a field, its dataset.' })
  node!: NodeNameType | null;
  @Field() aspect!: string;
  @Field() summary!: string;
  @Field(() => [String], {
    description: 'What the summary leaves out, such as each edge and mapping of a flow.',
  })
  details!: string[];
  @Field(() => JsonScalar) value!: object;
}

@ObjectType('NewNode', { description: 'A node that nothing has named before. Check it for a typo.' })
export class NewNodeType extends NameType {
  @Field(() => NodeKindEnum) kind!: string;
  @Field(() => [NameType]) nearMatches!: readonly NameType[];
}

@ObjectType('ModelProblem')
export class ModelProblemType {
  @Field(() => Int, { nullable: true }) line?: number;
  @Field(() => Int, { nullable: true }) column?: number;
  @Field() path!: string;
  @Field() message!: string;
}
