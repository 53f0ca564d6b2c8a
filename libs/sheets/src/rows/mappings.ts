import { memoize } from '#model';
import { quoted } from '../grid.js';
import type { Layout, Stage } from '../layout/layout.js';
import { type Role, type Side, STAGE_PARTS } from '../layout/roles.js';
import type { Cells } from './cells.js';
import { fillDownSetting } from './fill-down.js';
import { governanceIn } from './governance.js';
import { unquoted } from './identifiers.js';
import { nameIn } from './name-cells.js';
import { type NamedPlace, placesIn } from './places.js';
import {
  filled,
  type FlowStatement,
  type Governance,
  type Ref,
  refuse,
  skip,
  type Statement,
} from './statements.js';

/** So that two long lists in one row cannot make millions of mappings. */
const MAX_PAIRS = 1000;

const KEPT_BY_JOB = ", and its rule goes into the job's description";
const keptBy = ([place]: readonly NamedPlace[]): string =>
  `, and its rule goes into the ${place?.field === undefined ? 'table' : 'field'}'s description`;
const spelled = ({ node, field }: NamedPlace): string =>
  field === undefined ? node.name : `${node.name}.${field}`;

/** A plain row has two stages: its source and its target. */
const stagesOf = memoize(({ stages, bindings }: Layout): readonly Stage[] => {
  const stageOf = (side: Side): Stage =>
    new Map(
      STAGE_PARTS.flatMap((part) => {
        const binding = bindings.get(`${side}${part.charAt(0).toUpperCase()}${part.slice(1)}` as Role);
        return binding ? [[part, binding]] : [];
      }),
    );
  if (stages.length === 0) return [stageOf('source'), stageOf('target')];
  return stages.map((stage, index) => {
    const side = index === 0 ? 'source' : index === stages.length - 1 ? 'target' : null;
    const namespace = side && bindings.get(`${side}Namespace`);
    return namespace ? new Map([...stage, ['namespace', namespace]]) : stage;
  });
});

export function readMapping(cells: Cells): Statement[] {
  const stages = stagesOf(cells.layout);
  const all = stages.map((stage, index) => ({
    stage,
    isLast: index === stages.length - 1,
    places: placesIn(cells, stage, { isSource: index < stages.length - 1 }),
  }));
  // A row may pass a stage by, and then the stages on either side of it meet.
  const named = all.filter(({ places }) => places.length > 0);
  const [first] = named;
  const ruleOf = ({ stage, isLast }: (typeof all)[number]): string =>
    cells.text(stage.get('rule')) || (isLast ? cells.get('rule') : '');
  const isRuleLeft = all.some((one) => one.places.length === 0 && ruleOf(one) !== '');
  if (!first) {
    if (isRuleLeft || Object.keys(governanceIn(cells)).length > 0)
      refuse(
        `it gives ${isRuleLeft ? 'a rule' : 'governance'}, and names no source and no target. Name them, or set fillDown in a profile if they are those above`,
      );
    return skip('it names no source and no target');
  }
  const statements: Statement[] = [];
  const jobOf = (stage: Stage): Ref | undefined => {
    const name = nameIn(cells, stage.get('job')) || nameIn(cells, cells.of('job'));
    return name === '' ? undefined : cells.ref('JOB', unquoted(name), cells.get('jobNamespace'));
  };
  for (const [index, one] of named.entries()) {
    const { stage, places, isLast } = one;
    const sources = named[index - 1]?.places ?? [];
    const rule = ruleOf(one);
    if (sources.length * places.length > MAX_PAIRS)
      refuse(`it is past the limit of ${MAX_PAIRS} pairs of a source and a target`);
    const repeated =
      cells.layout.header.layers && places.find(({ node }) => sources.some((source) => source.node === node));
    if (repeated)
      refuse(
        `${cells.addressOf(stage.get('table'))} names ${quoted(repeated.node.name)}, as the stage before it does, so two layers would be one table. Give each stage its schema or namespace, in a column or in a profile`,
      );
    for (const source of sources)
      for (const target of places) statements.push(flowOf(cells, jobOf(stage), source, target, rule));
    const governance = index === named.length - 1 && index + Number(isLast) > 0 ? governanceIn(cells) : {};
    for (const place of places) statements.push(...factsOf(cells, stage, place, governance));
  }
  const rule = ruleOf(first);
  const ofFirst = rule === '' ? [] : first.places.map((place): Statement => ({ is: 'node', ...place, rule }));
  if (named.length > 1) {
    if (isRuleLeft) cells.notes.push('it gives a rule for a stage that it passes by, and that is not kept');
    if (rule !== '') cells.notes.push(`its first stage has no source${keptBy(first.places)}`);
    return [...statements, ...ofFirst];
  }

  const job = jobOf(first.stage);
  const isTarget = first !== all[0];
  const hasFields = first.places.some(({ field }) => field !== undefined);
  if (job && !hasFields) {
    const rules = all.map(ruleOf).filter(Boolean).join('\n');
    if (rules !== '') cells.notes.push(`it names one table${KEPT_BY_JOB}`);
    const oneSided = first.places.map(({ node }): Statement => ({
      is: 'flow',
      job,
      [isTarget ? 'target' : 'source']: node,
      ...filled({ rule: rules && `${node.name}: ${rules}` }),
    }));
    return [...statements, ...oneSided];
  }
  if (!isTarget) {
    const isBlank = stages
      .slice(1)
      .every((stage) => cells.isBlank(stage.get('table')) && cells.isBlank(stage.get('field')));
    if (isBlank && cells.settings.fillDown === undefined)
      refuse(
        `it names a source, and its target is blank. If it goes on from the row above, set ${fillDownSetting(cells, stages.slice(1), { withField: true })} in a profile; if it has no target, write n/a there or set fillDown: []`,
      );
    return skip(`it names no target${isRuleLeft || rule ? ', so its rule is not kept' : ''}`);
  }
  if (isRuleLeft) cells.notes.push('it gives a rule for a stage that it passes by, and that is not kept');
  if (!hasFields && statements.length + ofFirst.length === 0)
    return skip(['it names no source', ...cells.notes].join('; '));
  cells.notes.push(`it names no source, so it gives no edge${rule && keptBy(first.places)}`);
  const fields = first.places.filter(({ field }) => field !== undefined);
  return [...statements, ...ofFirst, ...fields.map((place): Statement => ({ is: 'node', ...place }))];
}

function flowOf(
  cells: Cells,
  job: Ref | undefined,
  source: NamedPlace,
  target: NamedPlace,
  rule: string,
): Statement {
  const from = source.field;
  const to = target.field;
  if (from !== undefined && to !== undefined) {
    const fields: FlowStatement['fields'] = { from, to, rule: rule || undefined };
    if (cells.flag('masking')) fields.masking = true;
    if (cells.flag('direct') === false) fields.direct = false;
    return { is: 'flow', job, source: source.node, target: target.node, fields };
  }
  const lacking = from === to ? 'fields' : `${from === undefined ? 'source' : 'target'} field`;
  if (from !== to || rule !== '')
    cells.notes.push(`it names no ${lacking}, so it links just the tables${rule && KEPT_BY_JOB}`);
  const flow = { is: 'flow', job, source: source.node, target: target.node } as const;
  return rule === '' ? flow : { ...flow, rule: `${spelled(source)} → ${spelled(target)}: ${rule}` };
}

function factsOf(
  cells: Cells,
  stage: Stage,
  { node, field }: NamedPlace,
  governance: Governance,
): Statement[] {
  const system = cells.text(stage.get('system'));
  const type = field === undefined ? '' : cells.text(stage.get('type'));
  const facts = { ...filled({ type, description: cells.text(stage.get('description')) }), ...governance };
  return [
    ...(system === '' ? [] : [{ is: 'node', node, system } as const]),
    ...(Object.keys(facts).length === 0
      ? []
      : [{ is: 'node', node, ...filled({ field }), ...facts } as const]),
  ];
}
