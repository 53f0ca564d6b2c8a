import { Field, ID, InputType, Int } from '@nestjs/graphql';
import type { Name } from '#model';
import * as governance from './governance/inputs.js';
import { Dated, optional, OwnerInput } from './governance/inputs.js';
import { InstantScalar } from './scalars.js';

// These mirror the model file, whose own checks then apply, so both routes refuse the same things in the same words.

@InputType({ isAbstract: true })
class Governed extends Dated {
  @Field() name!: string;
  @Field(() => String, optional) type?: string | null;
  @Field(() => String, optional) description?: string | null;
  @Field(() => [OwnerInput], optional) owners?: OwnerInput[] | null;
  @Field(() => [ID], optional) terms?: string[] | null;
  @Field(() => [ID], optional) policies?: string[] | null;
  @Field(() => [governance.ExceptionInput], optional) exceptions?: object[] | null;
  @Field(() => Boolean, optional) critical?: boolean | null;
}

@InputType()
class FieldInput extends Governed {
  @Field(() => Int, { ...optional, description: 'Where it starts in a fixed record, in bytes from 0.' })
  offset?: number | null;
  @Field(() => Int, { ...optional, description: 'Its length in bytes.' }) length?: number | null;
}

@InputType()
class BlindSpotInput extends Dated {
  @Field(() => ID, optional) id?: string | null;
  @Field(() => String, optional) kind?: string | null;
  @Field() description!: string;
}

@InputType()
class AcceptanceInput extends Dated {
  @Field(() => ID) blindSpot!: string;
  @Field(() => ID, { description: 'The person who accepts it.' }) by!: string;
  @Field() reason!: string;
}

@InputType({ isAbstract: true })
class NodeEntry extends Governed {
  @Field() namespace!: string;
  @Field(() => String, optional) system?: string | null;
  @Field(() => Boolean, optional) origin?: boolean | null;
  @Field(() => InstantScalar, optional) retired?: string | null;
  @Field(() => governance.ControlInput, optional) control?: object | null;
  @Field(() => [BlindSpotInput], optional) blindSpots?: BlindSpotInput[] | null;
  @Field(() => [AcceptanceInput], { ...optional, description: "These add to the node's other acceptances." })
  accepts?: AcceptanceInput[] | null;
}

@InputType()
class NameInput {
  @Field() namespace!: string;
  @Field() name!: string;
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
  @Field(() => String, { ...optional, description: 'Without it, a target stands for its whole dataset.' })
  field?: string | null;
}

@InputType()
class MappingInput extends Dated {
  @Field(() => [FieldRefInput]) from!: FieldRefInput[];
  @Field(() => FieldRefInput) to!: FieldRefInput;
  @Field(() => String, optional) rule?: string | null;
  @Field(() => String, optional) subtype?: string | null;
  @Field(() => Boolean, optional) direct?: boolean | null;
  @Field(() => Boolean, optional) masking?: boolean | null;
}

@InputType()
class DatasetInput extends NodeEntry {
  @Field(() => [FieldInput], optional) fields?: FieldInput[] | null;
  @Field(() => [DatasetUseInput], optional) sameAs?: DatasetUseInput[] | null;
  @Field(() => [DatasetUseInput], {
    ...optional,
    description: 'Its earlier names, each with the day of the rename as validFrom.',
  })
  renamedFrom?: DatasetUseInput[] | null;
  @Field(() => String, optional) freshness?: string | null;
  @Field(() => String, optional) deadline?: string | null;
}

@InputType()
class CoarseInput extends Dated {
  @Field(() => NameInput) from!: Name;
  @Field(() => FieldRefInput) to!: FieldRefInput;
}

@InputType('CalculationEdit', { description: 'How a job computes a field, or with no field, picks rows.' })
class CalculationInput extends Dated {
  @Field(() => FieldRefInput) to!: FieldRefInput;
  @Field() expression!: string;
}

@InputType()
class SuppressionInput extends Dated {
  @Field(() => NameInput, optional) from?: Name | null;
  @Field(() => NameInput, optional) to?: Name | null;
  @Field(() => NameInput, optional) via?: Name | null;
  @Field(() => Boolean, optional) untilSeen?: boolean | null;
  @Field(() => [NameInput], { ...optional, description: 'Two names that are not one dataset.' }) alias?:
    Name[] | null;
  @Field() reason!: string;
}

@InputType()
class NamingRuleInput {
  @Field(() => String, optional) kind?: string | null;
  @Field(() => String, optional) namespace?: string | null;
  @Field(() => String, optional) name?: string | null;
  @Field(() => String, optional) toNamespace?: string | null;
  @Field(() => String, optional) toName?: string | null;
  @Field(() => [String], optional) strip?: string[] | null;
  @Field(() => String, optional) case?: string | null;
  @Field(() => String, optional) fieldCase?: string | null;
}

@InputType()
class JobInput extends NodeEntry {
  @Field(() => [DatasetUseInput], optional) inputs?: DatasetUseInput[] | null;
  @Field(() => [DatasetUseInput], optional) outputs?: DatasetUseInput[] | null;
  @Field(() => [MappingInput], optional) mappings?: MappingInput[] | null;
  @Field(() => String, { ...optional, description: 'accumulate or replace.' }) runs?: string | null;
  @Field(() => [CoarseInput], optional) coarse?: CoarseInput[] | null;
  @Field(() => [CalculationInput], optional) calculations?: CalculationInput[] | null;
  @Field(() => Boolean, optional) provisional?: boolean | null;
  @Field(() => String, optional) schedule?: string | null;
  @Field(() => String, optional) grace?: string | null;
  @Field(() => Int, optional) failures?: number | null;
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
  @Field(() => [ID], optional) maintainers?: string[] | null;
  @Field(() => [governance.PartyInput], optional) parties?: object[] | null;
  @Field(() => [governance.TermInput], optional) terms?: object[] | null;
  @Field(() => [governance.PolicyInput], optional) policies?: object[] | null;
  @Field(() => [governance.NamespaceInput], optional) namespaces?: object[] | null;
  @Field(() => [governance.HandoverInput], optional) handovers?: object[] | null;
  @Field(() => [DatasetInput], optional) datasets?: DatasetInput[] | null;
  @Field(() => [JobInput], optional) jobs?: JobInput[] | null;
  @Field(() => [SuppressionInput], optional) suppress?: SuppressionInput[] | null;
  @Field(() => [NamingRuleInput], optional) naming?: NamingRuleInput[] | null;
}

/** The edit in the shape of a model file. */
export function asModelData({ datasets, jobs, ...edit }: ModelEditInput): object {
  const nested = ({ namespace, name, ...rest }: Name): object => ({ dataset: { namespace, name }, ...rest });
  return {
    ...edit,
    datasets: datasets?.map(({ sameAs, renamedFrom, ...dataset }) => ({
      ...dataset,
      sameAs: sameAs && sameAs.map(nested),
      renamedFrom: renamedFrom && renamedFrom.map(nested),
    })),
    jobs: jobs?.map(({ inputs, outputs, mappings, coarse, calculations, ...job }) => ({
      ...job,
      calculations: calculations && calculations.map(({ to, ...rest }) => ({ ...rest, to: nested(to) })),
      coarse: coarse && coarse.map(({ to, ...rest }) => ({ ...rest, to: nested(to) })),
      inputs: inputs && inputs.map(nested),
      outputs: outputs && outputs.map(nested),
      mappings:
        mappings &&
        mappings.map(({ from, to, ...rest }) => ({ ...rest, from: from.map(nested), to: nested(to) })),
    })),
  };
}
