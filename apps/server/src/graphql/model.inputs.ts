import { Field, ID, InputType } from '@nestjs/graphql';
import type { Name } from '#model';
import { InstantScalar } from './scalars.js';

// These mirror the model file, whose own checks then apply, so both routes refuse the same things in the same words.

const optional = { nullable: true } as const;

@InputType({ isAbstract: true })
class Dated {
  @Field(() => InstantScalar, optional) validFrom?: string | null;
  @Field(() => InstantScalar, optional) validTo?: string | null;
}

@InputType()
class PartyInput extends Dated {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field(() => String, { ...optional, description: 'person or team.' }) kind?: string | null;
  @Field(() => String, optional) email?: string | null;
}

@InputType()
class TermInput extends Dated {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field() definition!: string;
}

@InputType()
class PolicyInput extends Dated {
  @Field(() => ID) id!: string;
  @Field() name!: string;
  @Field(() => String, optional) description?: string | null;
  @Field(() => String, { ...optional, description: 'downstream or none.' }) propagates?: string | null;
}

@InputType()
class OwnerInput extends Dated {
  @Field(() => ID) party!: string;
  @Field(() => String, { ...optional, description: 'By default owner.' }) role?: string | null;
}

@InputType({ isAbstract: true })
class Governed extends Dated {
  @Field() name!: string;
  @Field(() => String, optional) type?: string | null;
  @Field(() => String, optional) description?: string | null;
  @Field(() => [OwnerInput], optional) owners?: OwnerInput[] | null;
  @Field(() => [ID], optional) terms?: string[] | null;
  @Field(() => [ID], optional) policies?: string[] | null;
}

@InputType()
class FieldInput extends Governed {}

@InputType({ isAbstract: true })
class NodeEntry extends Governed {
  @Field() namespace!: string;
  @Field(() => String, optional) system?: string | null;
  @Field(() => Boolean, optional) origin?: boolean | null;
  @Field(() => InstantScalar, optional) retired?: string | null;
}

@InputType()
class DatasetUseInput extends Dated {
  @Field() namespace!: string;
  @Field() name!: string;
}

@InputType()
class FieldRefInput {
  @Field() namespace!: string;
  @Field() name!: string;
  @Field() field!: string;
}

@InputType()
class MappingInput extends Dated {
  @Field(() => [FieldRefInput]) from!: FieldRefInput[];
  @Field(() => FieldRefInput) to!: FieldRefInput;
  @Field(() => String, optional) rule?: string | null;
  @Field(() => Boolean, optional) direct?: boolean | null;
  @Field(() => Boolean, optional) masking?: boolean | null;
}

@InputType()
class DatasetInput extends NodeEntry {
  @Field(() => [FieldInput], optional) fields?: FieldInput[] | null;
  @Field(() => [DatasetUseInput], optional) sameAs?: DatasetUseInput[] | null;
}

@InputType()
class JobInput extends NodeEntry {
  @Field(() => [DatasetUseInput], optional) inputs?: DatasetUseInput[] | null;
  @Field(() => [DatasetUseInput], optional) outputs?: DatasetUseInput[] | null;
  @Field(() => [MappingInput], optional) mappings?: MappingInput[] | null;
  @Field(() => String, { ...optional, description: 'accumulate or replace.' }) runs?: string | null;
}

@InputType('ModelEdit', {
  description:
    'Replaces what it gives, over its period. What it leaves out stays; null or an empty list clears.',
})
export class ModelEditInput {
  @Field() model!: string;
  @Field(() => InstantScalar) validFrom!: string;
  @Field(() => InstantScalar, optional) validTo?: string | null;
  @Field(() => String, optional) reason?: string | null;
  @Field(() => [PartyInput], optional) parties?: PartyInput[] | null;
  @Field(() => [TermInput], optional) terms?: TermInput[] | null;
  @Field(() => [PolicyInput], optional) policies?: PolicyInput[] | null;
  @Field(() => [DatasetInput], optional) datasets?: DatasetInput[] | null;
  @Field(() => [JobInput], optional) jobs?: JobInput[] | null;
}

/** The edit in the shape of a model file. */
export function asModelData({ datasets, jobs, ...edit }: ModelEditInput): object {
  const nested = ({ namespace, name, ...rest }: Name): object => ({ dataset: { namespace, name }, ...rest });
  return {
    ...edit,
    datasets: datasets?.map(({ sameAs, ...dataset }) => ({
      ...dataset,
      sameAs: sameAs && sameAs.map(nested),
    })),
    jobs: jobs?.map(({ inputs, outputs, mappings, ...job }) => ({
      ...job,
      inputs: inputs && inputs.map(nested),
      outputs: outputs && outputs.map(nested),
      mappings:
        mappings &&
        mappings.map(({ from, to, ...rest }) => ({ ...rest, from: from.map(nested), to: nested(to) })),
    })),
  };
}
