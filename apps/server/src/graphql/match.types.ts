import { Field, Float, ObjectType, registerEnumType } from '@nestjs/graphql';
import { NodeType } from './node.types.js';

const FixKindEnum = { NAMING_RULE: 'NAMING_RULE', ALIAS: 'ALIAS', FLOW: 'FLOW' };
registerEnumType(FixKindEnum, {
  name: 'FixKind',
  description: 'A naming rule or an alias makes two datasets one. A flow says that one feeds the other.',
});

@ObjectType('Fix', { description: 'What a modeler would write to accept a suggestion.' })
class FixType {
  @Field(() => FixKindEnum) kind!: string;
  @Field({ description: 'Lines to add to a model file.' }) yaml!: string;
}

@ObjectType('Match', {
  description: 'Two datasets that may be one or, where the fix is a flow, of which one may feed the other.',
})
export class MatchType {
  @Field(() => NodeType, { description: 'The one that is written, or that feeds.' }) from!: NodeType;
  @Field(() => NodeType, { description: 'The one that is read, or that is fed.' }) to!: NodeType;
  @Field(() => Float, { description: 'From 0 to 1. It ranks matches, and is no probability.' })
  score!: number;
  @Field(() => [String]) reasons!: string[];
  @Field(() => FixType) fix!: FixType;
}
