import { Field, ID, ObjectType } from '@nestjs/graphql';

@ObjectType('Party')
class PartyType {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field({ description: 'person or team.' }) kind!: string;
  @Field(() => String, { nullable: true }) email!: string | null;
}

@ObjectType('Ownership')
export class OwnershipType {
  @Field(() => PartyType) party!: PartyType;
  @Field() role!: string;
}

@ObjectType('Term')
export class TermType {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field() definition!: string;
}

@ObjectType('Policy')
class PolicyType {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field(() => String, { nullable: true }) description?: string;
}

@ObjectType('AppliedPolicy')
export class AppliedPolicyType {
  @Field(() => PolicyType) policy!: PolicyType;
  @Field() inherited!: boolean;
}
