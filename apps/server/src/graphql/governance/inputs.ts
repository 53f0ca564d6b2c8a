import { Field, ID, InputType, Int } from '@nestjs/graphql';
import { InstantScalar } from '../scalars.js';

export const optional = { nullable: true } as const;
const oneOf = (words: string): { nullable: true; description: string } => ({
  ...optional,
  description: `${words}.`,
});

@InputType({ isAbstract: true })
export class Dated {
  @Field(() => InstantScalar, optional) validFrom?: string | null;
  @Field(() => InstantScalar, optional) validTo?: string | null;
}

@InputType()
export class OwnerInput extends Dated {
  @Field(() => ID) party!: string;
  @Field(() => String, oneOf('owner, the default, steward or custodian')) role?: string | null;
}

@InputType()
export class PartyInput extends Dated {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field(() => String, oneOf('person or team')) kind?: string | null;
  @Field(() => String, optional) email?: string | null;
  @Field(() => [String], oneOf('How producers name it in ownership facets')) knownAs?: string[] | null;
}

@InputType()
export class TermInput extends Dated {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field() definition!: string;
  @Field(() => [String], optional) synonyms?: string[] | null;
  @Field(() => ID, optional) parent?: string | null;
  @Field(() => String, oneOf('draft, approved or deprecated')) status?: string | null;
  @Field(() => Boolean, optional) critical?: boolean | null;
  @Field(() => [OwnerInput], optional) owners?: OwnerInput[] | null;
  @Field(() => [ID], optional) policies?: string[] | null;
}

@InputType()
class CheckInput {
  @Field(() => String, oneOf('owner, term, control, facet or attestation')) require?: string | null;
  @Field(() => [String], oneOf('Patterns of the namespaces that the policy must not reach')) forbid?:
    string[] | null;
  @Field(() => String, oneOf('node, fields or upstream')) of?: string | null;
  @Field(() => String, oneOf('dataset or job')) kind?: string | null;
  @Field(() => [String], optional) types?: string[] | null;
  @Field(() => Boolean, optional) critical?: boolean | null;
  @Field(() => String, optional) role?: string | null;
  @Field(() => String, optional) facet?: string | null;
  @Field(() => Int, optional) days?: number | null;
  @Field(() => String, optional) description?: string | null;
}

@InputType()
export class PolicyInput extends Dated {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field(() => String, optional) description?: string | null;
  @Field(() => String, oneOf('classification, retention or regulation')) kind?: string | null;
  @Field(() => String, optional) retention?: string | null;
  @Field(() => String, optional) reference?: string | null;
  @Field(() => String, oneOf('downstream or none')) propagates?: string | null;
  @Field(() => [CheckInput], optional) checks?: CheckInput[] | null;
}

@InputType()
export class ExceptionInput extends Dated {
  @Field(() => ID) policy!: string;
  @Field() reason!: string;
}

@InputType()
export class ControlInput extends Dated {
  @Field(() => ID) performer!: string;
  @Field() frequency!: string;
  @Field() description!: string;
  @Field(() => String, optional) evidence?: string | null;
}

@InputType()
export class NamespaceInput extends Dated {
  @Field() namespace!: string;
  @Field(() => [OwnerInput], optional) owners?: OwnerInput[] | null;
}

@InputType({ description: 'All that a party holds on a day, in every model, goes to another.' })
export class HandoverInput extends Dated {
  @Field(() => ID) from!: string;
  @Field(() => ID) to!: string;
  @Field(() => InstantScalar) on!: string;
}
