import { getOrCreate, idOf, isJob } from '#model';
import type { Account, Change, Dossier, Governed, PartyRecord, Place, Time } from '../dossier.js';
import { noticeText, policyTexts, sentence, termTexts, titleOf, Words } from './words.js';

type Literal = string | number | boolean | { readonly $: string; readonly type: string };
type Attributes = Readonly<Record<string, Literal | readonly Literal[] | null | undefined>>;

const PREFIX = { varve: 'urn:varve:term:', id: 'urn:varve:id:' };

const qualified = (name: string): Literal => ({ $: name, type: 'xsd:QName' });
const dateTime = (time: Time | null): Literal | null =>
  time === null ? null : { $: time, type: 'xsd:dateTime' };
const nodeName = (id: string): string => `id:${id}`;
const commitName = (number: number): string => `id:commit-${number}`;

function changeText({ category, change, node, before, after }: Change): string {
  const where = node ? ` at ${titleOf(node)} (${node.namespace})` : '';
  return `${sentence(category)} ${change.toLowerCase()}${where}. Before: ${before ?? 'nothing'}. After: ${after ?? 'nothing'}.`;
}

/** The records of a document or a bundle, by kind and id. */
class Records {
  private readonly kinds = new Map<string, Map<string, object>>();
  private readonly related = new Set<string>();

  /** The first word on an id stands. PROV-JSON has no null and no empty list. */
  add(kind: string, id: string, attributes: Attributes): string {
    const given = Object.entries(attributes).filter(
      ([, value]) => value != null && !(Array.isArray(value) && value.length === 0),
    );
    getOrCreate(
      getOrCreate(this.kinds, kind, () => new Map()),
      id,
      () => Object.fromEntries(given),
    );
    return id;
  }

  relate(kind: string, attributes: Attributes): void {
    const key = JSON.stringify([kind, attributes]);
    if (!this.related.has(key)) this.add(kind, `_:r${this.related.add(key).size}`, attributes);
  }

  toObject(): object {
    return {
      prefix: PREFIX,
      ...Object.fromEntries([...this.kinds].map(([kind, records]) => [kind, Object.fromEntries(records)])),
    };
  }
}

/** W3C PROV-JSON. Each view is a bundle, and the document itself says how one came to differ from the other. */
export function provOf(dossier: Dossier): object {
  const { question, filing, notices, corrections, commits } = dossier;
  const words = new Words(dossier);
  const records = new Records();
  const bundles = words.views.map(([title, account], index) => {
    const name = records.add(
      'entity',
      `id:${index === 0 ? 'then' : 'now'}-${idOf(JSON.stringify(question))}`,
      {
        'prov:type': qualified('prov:Bundle'),
        'prov:label': title,
        'varve:report': question.report.name,
        'varve:asOf': dateTime(question.asOf),
        'varve:knownAt': dateTime(account.knownAt),
        'varve:commit': account.commit,
        'varve:lookbackDays': question.lookback,
        'varve:filing': filing?.id,
        'varve:notice': notices.map(noticeText),
      },
    );
    return [name, bundleOf(account)] as const;
  });
  const [first, second] = bundles.map(([name]) => name);
  const revision = {
    'prov:generatedEntity': second,
    'prov:usedEntity': first,
    'prov:type': qualified('prov:Revision'),
  };
  if (corrections.length === 0) records.relate('wasDerivedFrom', revision);
  for (const correction of corrections) {
    records.relate('wasDerivedFrom', {
      ...revision,
      'prov:activity': commitName(correction.commit),
      'varve:difference': correction.differences.map(changeText),
      'varve:resolution': words.resolution(correction),
    });
  }
  for (const { number, at, kind, reason, review, digest, actor, author, approver } of commits) {
    const activity = records.add('activity', commitName(number), {
      ...{
        'prov:type': qualified('varve:Commit'),
        'prov:label': reason,
        'prov:startTime': at,
        'prov:endTime': at,
      },
      ...{ 'varve:kind': kind, 'varve:review': review, 'varve:digest': digest },
    });
    for (const [role, name] of Object.entries({ author, actor: actor === author ? null : actor, approver })) {
      if (name === null) continue;
      const agent = records.add('agent', `id:principal-${idOf(name)}`, { 'prov:label': name });
      records.relate('wasAssociatedWith', {
        'prov:activity': activity,
        'prov:agent': agent,
        'prov:role': role,
      });
    }
  }
  return { ...records.toObject(), bundle: Object.fromEntries(bundles) };
}

function bundleOf(account: Account): object {
  const records = new Records();
  const assign = (id: string, party: PartyRecord, role: string): void => {
    const agent = records.add('agent', `id:party-${idOf(party.id)}`, {
      'prov:label': party.name,
      'varve:id': party.id,
    });
    // An attribution takes no `prov:role`.
    if (isJob(id))
      records.relate('wasAssociatedWith', {
        'prov:activity': nodeName(id),
        'prov:agent': agent,
        'prov:role': role,
      });
    else
      records.relate('wasAttributedTo', {
        'prov:entity': nodeName(id),
        'prov:agent': agent,
        'varve:role': role,
      });
  };
  const describe = (node: Governed, type: string, more: Attributes): void => {
    records.add(isJob(node.id) ? 'activity' : 'entity', nodeName(node.id), {
      ...{
        'prov:type': qualified(type),
        'prov:label': node.name,
        'varve:type': node.type,
        'varve:description': node.description,
      },
      ...{ 'varve:term': termTexts(node, account), 'varve:policy': policyTexts(node, account), ...more },
    });
    for (const { party, role } of node.owners) assign(node.id, party, role);
  };
  const flow = (from: string, to: string, via: string | null, marks: Attributes): void => {
    const [source, target] = [nodeName(from), nodeName(to)];
    if (isJob(from) && isJob(to))
      records.relate('wasInformedBy', { 'prov:informed': target, 'prov:informant': source, ...marks });
    else if (isJob(to)) records.relate('used', { 'prov:activity': target, 'prov:entity': source, ...marks });
    else if (isJob(from))
      records.relate('wasGeneratedBy', { 'prov:entity': target, 'prov:activity': source, ...marks });
    else {
      const job = via === null ? null : nodeName(via);
      records.relate('wasDerivedFrom', {
        'prov:generatedEntity': target,
        'prov:usedEntity': source,
        'prov:activity': job,
        ...marks,
      });
      if (job === null) return;
      records.relate('used', { 'prov:activity': job, 'prov:entity': source });
      records.relate('wasGeneratedBy', { 'prov:entity': target, 'prov:activity': job });
    }
  };
  const mention = ({ id, namespace, name, field }: Place): void => {
    const about =
      field === null
        ? { 'prov:label': name }
        : { 'prov:type': qualified('varve:Field'), 'prov:label': field, 'varve:dataset': name };
    records.add(isJob(id) ? 'activity' : 'entity', nodeName(id), { ...about, 'varve:namespace': namespace });
  };

  for (const node of account.nodes) {
    const { id, namespace, system, declaredOrigin, gap, manual, controls } = node;
    describe(node, isJob(id) ? 'varve:Job' : 'varve:Dataset', {
      ...{
        'varve:namespace': namespace,
        'varve:system': system,
        'varve:declaredOrigin': declaredOrigin,
        'varve:gap': gap,
      },
      ...{
        'varve:manual': manual,
        'varve:control': controls.map(({ description, frequency }) => `${description} (${frequency})`),
      },
    });
    for (const { performer } of controls) assign(id, performer, 'performer');
  }
  const [report] = account.nodes;
  for (const line of account.lines)
    describe(line, 'varve:Field', {
      'varve:namespace': report?.namespace,
      'varve:dataset': report?.name,
      'varve:tracing': line.tracing,
    });
  for (const { from, to, via, origins, validFrom, validTo, provisional, ended } of account.edges) {
    flow(from, to, via, {
      ...{
        'varve:origin': origins,
        'varve:validFrom': dateTime(validFrom),
        'varve:validTo': dateTime(validTo),
      },
      ...{ 'varve:provisional': provisional, 'varve:ended': ended },
    });
  }
  for (const { from, to, via, rules, coarse, inferred, provisional, ended } of account.steps) {
    for (const place of [from, to, via ?? []].flat()) mention(place);
    flow(from.id, to.id, via?.id ?? null, {
      ...{ 'varve:rule': rules, 'varve:coarse': coarse, 'varve:inferred': inferred },
      ...{ 'varve:provisional': provisional, 'varve:ended': ended },
    });
  }
  return records.toObject();
}
