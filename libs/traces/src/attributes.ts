import type { AnyValue, Attributed, KeyValue } from './messages.js';

export type Attributes = Readonly<Record<string, unknown>>;

/** As a plain object, in which intake finds a secret by its name. */
export function attributesOf({ attributes = [] }: Attributed = {}): Attributes {
  return objectOf(attributes);
}

function objectOf(pairs: readonly KeyValue[]): Attributes {
  return Object.fromEntries(pairs.map(({ key = '', value = {} }) => [key, plain(value)]));
}

/** A number that JSON cannot hold exactly becomes text. */
function plain(value: AnyValue): unknown {
  const { stringValue, boolValue, intValue, doubleValue, arrayValue, kvlistValue, bytesValue } = value;
  if (intValue !== undefined) return Number.isSafeInteger(Number(intValue)) ? Number(intValue) : intValue;
  if (doubleValue !== undefined) return Number.isFinite(doubleValue) ? doubleValue : String(doubleValue);
  if (arrayValue) return (arrayValue.values ?? []).map(plain);
  if (kvlistValue) return objectOf(kvlistValue.values ?? []);
  return stringValue ?? boolValue ?? bytesValue ?? null;
}
