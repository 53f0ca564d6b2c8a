import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import type { ModelResult } from '#modeling';
import { BEGINNING, type Instant } from '#time';
import { ChangeKindEnum, ModelHomeEnum, NodeKindEnum } from './enums.js';
import { NameType } from './node.types.js';
import { pageType } from './paging.js';
import { endOf, InstantScalar } from './scalars.js';

@ObjectType('Model')
class ModelType {
  @Field() name!: string;
  @Field(() => ModelHomeEnum) keptIn!: string;
}

export const ModelPageType = pageType('ModelPage', ModelType);

@ObjectType('ModelChange', { description: 'A claim, over just the period that it gains or loses.' })
class ModelChangeType {
  @Field(() => ChangeKindEnum) kind!: string;
  @Field(() => ID) subject!: string;
  @Field(() => String, { nullable: true, description: 'Null where the subject is no node.' }) subjectName!:
    string | null;
  @Field() aspect!: string;
  @Field() summary!: string;
  @Field(() => InstantScalar, { nullable: true, description: 'Null for a rule, which holds for all time.' })
  validFrom!: Instant | null;
  @Field(() => InstantScalar, { nullable: true }) validTo!: Instant | null;
}

@ObjectType('NewNode', { description: 'A node that nothing has named before. Check it for a typo.' })
class NewNodeType extends NameType {
  @Field(() => NodeKindEnum) kind!: string;
  @Field(() => [NameType]) nearMatches!: readonly NameType[];
}

@ObjectType('ModelProblem')
class ModelProblemType {
  @Field(() => Int, { nullable: true }) line?: number;
  @Field(() => Int, { nullable: true }) column?: number;
  @Field() path!: string;
  @Field() message!: string;
}

@ObjectType('ModelResult')
export class ModelResultType {
  @Field() model!: string;
  @Field() dryRun!: boolean;
  @Field(() => ID, { nullable: true, description: 'Null for a dry run, and where nothing changed.' })
  commit!: number | null;
  @Field(() => [ModelChangeType]) changes!: ModelChangeType[];
  @Field(() => Int, {
    description: 'Claims from events that a change of rules wrote or closed. A dry run counts none.',
  })
  rederived!: number;
  @Field(() => [NewNodeType]) newNodes!: readonly NewNodeType[];
  @Field(() => [ModelProblemType]) warnings!: readonly ModelProblemType[];
}

export function toModelResultType(result: ModelResult): ModelResultType {
  const changes = result.changes.map(({ from, to, ...change }) => ({
    ...change,
    validFrom: from === BEGINNING ? null : from,
    validTo: endOf(to),
  }));
  return { ...result, changes };
}
