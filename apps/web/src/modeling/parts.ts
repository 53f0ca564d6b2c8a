// The words that a model's record, a draft and an edit have in common.

export interface Name {
  readonly namespace: string;
  readonly name: string;
}

export interface Place extends Name {
  readonly kind: 'DATASET' | 'JOB';
}

export interface FieldName extends Name {
  readonly field: string;
}

export interface Owner {
  readonly party: string;
  readonly role: string;
}

export interface Control {
  readonly performer: string;
  readonly frequency: string;
  readonly description: string;
  readonly evidence?: string;
}

export interface Mapping {
  readonly from: FieldName;
  readonly to: FieldName;
  readonly rule: string;
  readonly direct: boolean;
  readonly masking: boolean;
}

/** What has one value at a time. */
export interface Properties {
  readonly type?: string;
  readonly system?: string;
  readonly description?: string;
  readonly origin?: boolean;
  readonly critical?: boolean;
  readonly retired?: boolean;
  readonly control?: Control | null;
}

/** The items of each list. */
export interface Items {
  readonly owners: Owner;
  readonly terms: string;
  readonly policies: string;
  readonly sameAs: Name;
  readonly inputs: Name;
  readonly outputs: Name;
  readonly mappings: Mapping;
}

export type Lists = { readonly [List in keyof Items]: readonly Items[List][] };

export function keyOf({ kind, namespace, name }: Place): string {
  return JSON.stringify([kind, namespace, name]);
}

export function nameOf({ namespace, name }: Name): Name {
  return { namespace, name };
}

export function placeOf({ kind, namespace, name }: Name & { readonly kind: string }): Place {
  return { kind: kind === 'JOB' ? 'JOB' : 'DATASET', namespace, name };
}

export function datasetAt({ namespace, name }: Name): Place {
  return { kind: 'DATASET', namespace, name };
}

/** The same text for equal values, in whatever order their keys were written. */
export function identityOf(value: unknown): string {
  return JSON.stringify(value, (_key, part: unknown) =>
    typeof part === 'object' && part !== null && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}

export function includes<Item>(items: readonly Item[], item: Item): boolean {
  const identity = identityOf(item);
  return items.some((one) => identityOf(one) === identity);
}

export function distinct<Item>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [identityOf(item), item])).values()];
}
