import { ERASABLE_KEYS } from './aspects.js';

/** A text of a stored value that may have to be erased one day. */
export interface ErasableText {
  readonly key: string;
  readonly text: string;
  /** The object that has it under that key. */
  readonly holder: object;
  /** Its place among the value's erasable texts, in the order of the canonical form. */
  readonly index: number;
}

/** A copy of the value with each erasable text replaced. */
export function replaceErasable(value: object, replace: (found: ErasableText) => string | null): object {
  let index = 0;
  const copy = (holder: unknown): unknown => {
    if (typeof holder !== 'object' || holder === null) return holder;
    if (Array.isArray(holder)) return holder.map(copy);
    const copied: Record<string, unknown> = {};
    for (const key of Object.keys(holder).sort()) {
      const text = (holder as Record<string, unknown>)[key];
      const isErasable = typeof text === 'string' && ERASABLE_KEYS.has(key);
      copied[key] = isErasable ? replace({ key, text, holder, index: index++ }) : copy(text);
    }
    return copied;
  };
  return copy(value) as object;
}

/** The value with null for each erasable text, and those texts. */
export function splitErasable(value: object): { structure: object; texts: ErasableText[] } {
  const texts: ErasableText[] = [];
  const structure = replaceErasable(value, (found) => {
    texts.push(found);
    return null;
  });
  return { structure, texts };
}

const NAMESPACE_KEYS: ReadonlySet<string> = new Set(['namespace', 'namespaces', 'toNamespace', 'toName']);

/** A copy of the value with each namespace and each name of a node replaced, also where a rule or a grant has it. */
export function replaceNames(value: object, replace: (name: string) => string): object {
  const copy = (member: unknown, under: string, isName: boolean): unknown => {
    if (typeof member === 'string') return isName ? replace(member) : member;
    if (typeof member !== 'object' || member === null) return member;
    if (Array.isArray(member)) return member.map((item) => copy(item, under, isName));
    const namesNode = 'namespace' in member || under === 'rules';
    return Object.fromEntries(
      Object.entries(member).map(([key, inner]) => [
        key,
        copy(inner, key, NAMESPACE_KEYS.has(key) || (key === 'name' && namesNode)),
      ]),
    );
  };
  return copy(value, '', false) as object;
}
