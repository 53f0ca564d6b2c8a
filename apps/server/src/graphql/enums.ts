import { registerEnumType } from '@nestjs/graphql';

/** A GraphQL enum whose values are their own names, so that the libraries' strings pass straight through. */
export function enumOf<V extends string>(
  name: string,
  description: string,
  values: Record<V, string | null>,
): { [K in V]: K } {
  const entries = Object.entries<string | null>(values);
  const members = Object.fromEntries(entries.map(([value]) => [value, value])) as { [K in V]: K };
  const valuesMap = Object.fromEntries(
    entries.map(([value, text]) => [value, { description: text ?? undefined }]),
  );
  registerEnumType<Record<string, string>>(members, { name, description, valuesMap });
  return members;
}

export const NodeKindEnum = enumOf('NodeKind', 'What a node is.', { DATASET: null, JOB: null, FIELD: null });

export const DirectionEnum = enumOf('Direction', 'Which way to walk.', {
  UPSTREAM: 'What feeds the node.',
  DOWNSTREAM: 'What the node feeds.',
  BOTH: 'The union of the two walks.',
});

export const OriginEnum = enumOf('Origin', 'How Varve came to know something.', {
  OBSERVED: 'From run events.',
  DECLARED: 'From JobEvents and DatasetEvents.',
  SCANNED: 'From source code.',
  MODELED: 'From a model.',
});

export const GapReasonEnum = enumOf('GapReason', 'Why an upstream answer stops at a node.', {
  NO_WRITER: 'Nothing else writes it, and nobody has declared it an origin.',
  BLIND_SPOT: 'It has a blind spot that nobody has accepted. The walk goes on past it.',
  WRITER_ENDED: "Its writer's flow has ended.",
  UNKNOWN_INPUTS:
    'A job writes from no known input, or no source is known for this field of a written dataset.',
});

export const BlindSpotKindEnum = enumOf('BlindSpotKind', 'What could not be followed.', {
  ONLINE_WRITER: 'A CICS program writes the file or table.',
  UNRESOLVED: 'A program, procedure, symbol or other member is not in the scanned source.',
  OTHER_LANGUAGE: 'A program is in a language that is not read.',
  NOT_UNDERSTOOD: 'Some source was not understood, or a model says that something is missing.',
  EXTRACTION_ERROR: "A producer could not work out all of a run's lineage.",
  DISAGREEMENT: 'Sources give a job different inputs.',
});

export const LimitEnum = enumOf('Limit', 'What cut an answer short.', {
  DEPTH: 'The depth that was asked for.',
  EDGES: 'The 50,000 edges that an answer holds.',
});

export const CommitKindEnum = enumOf('CommitKind', 'What made a commit.', {
  INTAKE: 'Events arrived.',
  MODEL: 'A model changed.',
  REBUILD: 'Claims were derived from the events again.',
  UPGRADE: 'A new version of Varve derived claims from the events again, by its own rules.',
  ACCESS: 'A role, a membership or a key was given or taken.',
  SETTING: 'A setting of the store changed.',
  ATTESTATION: "An owner vouched for a report's lineage.",
  FILING: 'An owner recorded or voided a filing, or resolved its restatement.',
  ERASURE: 'An administrator erased texts, names or events.',
  EXPIRY: "Events' bodies were erased for their age.",
});

export const ChangeKindEnum = enumOf('ChangeKind', 'What a model does to a claim over a period.', {
  ADDED: 'It holds where it did not.',
  ENDED: 'It stops holding: the world changed.',
  WIPED: 'It is taken out from its very start: the record was wrong.',
});

export const ModelHomeEnum = enumOf('ModelHome', 'The one route that may write a model.', {
  FILES: 'applyModel, and `varve apply`.',
  APP: 'editModel.',
  SCAN: '`varve scan`.',
});

export const ModelFormatEnum = enumOf('ModelFormat', 'The syntax of a model file.', {
  YAML: null,
  JSON: null,
});

export const RunStateEnum = enumOf('RunState', 'How a run stands.', {
  RUNNING: 'It has sent no terminal event.',
  COMPLETE: 'It has a COMPLETE, and no FAIL or ABORT.',
  FAIL: null,
  ABORT: null,
});
export const TransportEnum = enumOf('Transport', 'How an event came.', { HTTP: null, KAFKA: null });
