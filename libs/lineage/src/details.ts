import {
  byText,
  getOrCreate,
  groupBy,
  type NodeId,
  type Origin,
  type RecordedClaim,
  type SchemaField,
  sha256,
  type Tag,
  unique,
  uniqueBy,
} from '#model';
import type { Instant } from '#time';
import type { GraphNode } from './nodes.js';
import { perView, type View } from './view.js';

/** Of several sources, a modeler is believed first, then a dataset's writer, then whoever spoke last. */
function byCredence(a: RecordedClaim, b: RecordedClaim): number {
  const standing = ({ origin, key }: RecordedClaim): number =>
    origin === 'MODELED' ? 0 : key === 'read' ? 2 : 1;
  return (
    standing(a) - standing(b) || b.from - a.from || byText(a.source, b.source) || byText(a.origin, b.origin)
  );
}

export function best<C extends RecordedClaim>(claims: readonly C[]): C | undefined {
  return claims.length > 1 ? claims.toSorted(byCredence)[0] : claims[0];
}

const wholeIds = (node: GraphNode): NodeId[] => node.names.map(({ id }) => id);

export interface FieldDetail extends SchemaField {
  readonly origins: readonly Origin[];
}

/** A dataset's observed fields and its modeled ones. A model's word on a field goes first, but it never hides one. */
export async function fieldsOf(view: View, ids: readonly NodeId[]): Promise<FieldDetail[]> {
  const [schemas, modeled] = await Promise.all([view.holding(ids, 'schema'), view.holding(ids, 'field')]);
  const schema = best(schemas);
  const observed = schema ? [schema.origin] : [];
  const fields = new Map(schema?.value.fields.map((field) => [field.name, { origins: observed, ...field }]));
  for (const [name, claims] of groupBy(modeled, ({ value }) => value.name)) {
    const sent = fields.get(name);
    const stated = claims.reduce<SchemaField>((earlier, { value }) => ({ ...value, ...earlier }), { name });
    const description =
      claims.findLast(({ value }) => value.description !== undefined)?.value.description ?? sent?.description;
    fields.set(name, {
      ...(schema?.value.yields ? { ...sent, ...stated } : { ...stated, ...sent }),
      ...(description !== undefined && { description }),
      origins: unique([...(sent?.origins ?? []), ...claims.map(({ origin }) => origin)]),
    });
  }
  return [...fields.values()];
}

/** A wide dataset's fields are merged once a request, not once a field. */
const schemasIn = perView<Map<NodeId, Promise<Map<string, FieldDetail>>>>(() => new Map());

async function detailOfField(node: GraphNode, field: string): Promise<FieldDetail | undefined> {
  const fields = await getOrCreate(schemasIn(node.view), node.names[0].id, async () => {
    return new Map((await fieldsOf(node.view, wholeIds(node))).map((one) => [one.name, one]));
  });
  return fields.get(field);
}

export async function typeOf(node: GraphNode): Promise<string | null> {
  if (node.field !== null) return (await detailOfField(node, node.field))?.type ?? null;
  return best(await node.view.holding(node.ids, 'type'))?.value.type ?? null;
}

export async function descriptionOf(node: GraphNode): Promise<string | null> {
  if (node.field !== null) return (await detailOfField(node, node.field))?.description ?? null;
  return best(await node.view.holding(node.ids, 'description'))?.value.description ?? null;
}

export async function systemOf(node: GraphNode): Promise<string> {
  return best(await node.view.holding(wholeIds(node), 'system'))?.value.system ?? node.namespace;
}

export async function tagsOf(node: GraphNode): Promise<Tag[]> {
  const tags = best(await node.view.holding(wholeIds(node), 'tags'))?.value.tags ?? [];
  return tags.filter((tag) => (tag.field ?? null) === node.field);
}

export interface Contact {
  readonly name: string;
  readonly role: string | null;
  readonly claim: RecordedClaim<'contacts'>;
}

/** Owners as producers name them. */
export async function contactsOf(node: GraphNode): Promise<Contact[]> {
  const claim = best(await node.view.holding(node.ids, 'contacts'));
  return claim?.value.contacts.map(({ handle, role }) => ({ name: handle, role: role ?? null, claim })) ?? [];
}

export async function isOrigin(node: GraphNode): Promise<boolean> {
  return (await node.view.holding(unique([...node.ids, ...wholeIds(node)]), 'origin')).length > 0;
}

export function retiredAt(node: GraphNode): Instant | null {
  const { rules, asOf } = node.view;
  const retirements = wholeIds(node).flatMap((id) => rules.retirementsOf(id));
  const starts = retirements.filter(({ from, to }) => from <= asOf && asOf < to).map(({ from }) => from);
  return starts.length > 0 ? Math.min(...starts) : null;
}

export interface Disagreement {
  readonly aspect: string;
  readonly sides: readonly { readonly model: string; readonly value: string }[];
}

/** What several models say differently of one node. Owners, terms and policies add up, so they never differ. */
export async function disagreementsOf({ view, ids }: GraphNode): Promise<Disagreement[]> {
  const [fields, types, systems, descriptions, expectations] = await Promise.all([
    view.holding(ids, 'field'),
    view.holding(ids, 'type'),
    view.holding(ids, 'system'),
    view.holding(ids, 'description'),
    view.holding(ids, 'expectation'),
  ]);
  const compare = <C extends RecordedClaim>(
    aspect: string,
    claims: C[],
    textOf: (claim: C) => string,
  ): Disagreement[] => {
    const modeled = claims.filter(({ origin }) => origin === 'MODELED');
    const sides = modeled.map((claim) => ({ model: claim.source, value: textOf(claim) }));
    return uniqueBy(sides, ({ value }) => value).length > 1 ? [{ aspect, sides }] : [];
  };
  return [
    ...compare('type', types, ({ value }) => value.type),
    ...[
      ...groupBy(
        fields.filter(({ value }) => value.type !== undefined),
        ({ value }) => value.name,
      ),
    ].flatMap(([name, claims]) => compare(`type for ${name}`, claims, ({ value }) => value.type ?? '')),
    ...compare('system', systems, ({ value }) => value.system),
    ...compare('description', descriptions, ({ value }) => value.description),
    ...[...groupBy(expectations, ({ key }) => key)].flatMap(([key, claims]) =>
      compare(key, claims, ({ value }) => value.rule),
    ),
  ];
}

/** The same for two schemas exactly when their fields have the same names and types, in the same order. */
export function schemaVersion(fields: readonly SchemaField[]): string {
  return sha256(JSON.stringify(fields.map(({ name, type }) => [name, type ?? null]))).slice(0, 16);
}

export async function schemaVersionOf({ view, ids }: GraphNode): Promise<string | null> {
  const schema = best(await view.holding(ids, 'schema'));
  return schema ? schemaVersion(schema.value.fields) : null;
}
