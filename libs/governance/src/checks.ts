import { type GraphNode, lineageOfAll, nodesOfPlaces, placeOfNode, titleOf, typeOf, wholeOf } from '#lineage';
import {
  type Check,
  describeCheck,
  describeRequirement,
  groupBy,
  isJob,
  matchesPattern,
  uniqueBy,
} from '#model';
import { facetKeysOf } from '#runs';
import { DAY } from '#time';
import { pathOf } from './applied-policies.js';
import { attestationOf } from './attestation.js';
import { controlsOf } from './controls.js';
import type { Finding, Inspection } from './finding.js';
import { isCritical, isDefined } from './glossary.js';
import { hasOwner } from './ownership.js';
import type { DefinedPolicy } from './policies.js';
import { allFieldsOf } from './report-fields.js';
import type { Reach, Spread } from './spread.js';

interface Bearer {
  readonly node: GraphNode;
  readonly reach: Reach;
}

/** Runs the checks of every policy, wherever it has spread. */
export async function violationsIn(spread: Spread, inspection: Inspection): Promise<Finding[]> {
  const checked = spread
    .all()
    .filter(({ source, place, step }) => source.policy.checks && !(step && isJob(place.node)));
  const findings: Finding[][] = [];
  for (const [policy, reaches] of groupBy(checked, ({ source }) => source.policy)) {
    const nodes = await nodesOfPlaces(
      policy.view,
      reaches.map(({ place }) => place),
    );
    const bearers = reaches.flatMap((reach, index) => (nodes[index] ? [{ node: nodes[index], reach }] : []));
    for (const check of policy.checks ?? []) {
      findings.push(
        await (check.forbid
          ? trespasses(policy, check, bearers)
          : shortfalls(policy, check, bearers, spread, inspection)),
      );
    }
  }
  return findings.flat();
}

function violation(
  policy: DefinedPolicy,
  { description }: Check,
  node: GraphNode,
  what: string,
  uncertain: boolean,
): Finding {
  const message = `${policy.name}: ${what}.${description === undefined ? '' : ` ${description}`}`;
  return { kind: 'CHECK_VIOLATED', node, policy, message, uncertain };
}

function trespasses(policy: DefinedPolicy, check: Check, bearers: readonly Bearer[]): Promise<Finding[]> {
  const found = bearers.flatMap(({ node, reach }) => {
    const name = node.names.find(({ namespace }) =>
      check.forbid?.some((pattern) => matchesPattern(pattern, namespace)),
    );
    return name ? [{ node, reach, namespace: name.namespace }] : [];
  });
  return Promise.all(
    found.map(async ({ node, reach, namespace }) => {
      const path = reach.step
        ? ` by ${(await pathOf({ node, reach })).map((step) => titleOf(step.node)).join(' → ')}`
        : '';
      const what = `it must not reach ${namespace}, and ${reach.uncertain ? 'may do' : 'does'}${path}`;
      return violation(policy, check, node, what, reach.uncertain);
    }),
  );
}

async function shortfalls(
  policy: DefinedPolicy,
  check: Check,
  bearers: readonly Bearer[],
  spread: Spread,
  inspection: Inspection,
): Promise<Finding[]> {
  const findings: Finding[][] = [];
  for (const [uncertain, some] of groupBy(bearers, ({ reach }) => reach.uncertain)) {
    const { nodes, cut } = await subjectsOf(
      policy,
      check,
      some.map(({ node }) => node),
      inspection.lookback,
    );
    const verdicts = uniqueBy(nodes, ({ id }) => id).map(async (node) => {
      if (spread.excepts(policy.id, placeOfNode(node))) return [];
      if (check.of === 'fields' && node.field === null)
        return [
          violation(
            policy,
            check,
            node,
            `none of its fields is known, and ${describeCheck(check)}`,
            uncertain,
          ),
        ];
      if (!(await isSelected(check, node)) || (await meets(check, node, inspection))) return [];
      return [violation(policy, check, node, `it needs ${describeRequirement(check)}`, uncertain)];
    });
    findings.push((await Promise.all(verdicts)).flat());
    if (cut)
      findings.push([
        {
          kind: 'INCOMPLETE',
          node: cut,
          policy,
          message: `${policy.name}: a walk hit its limit here, so not all was checked.`,
        },
      ]);
  }
  return findings.flat();
}

/** The nodes that must meet a check, before its filters, and one beyond which a walk could not go. */
async function subjectsOf(
  { view }: DefinedPolicy,
  check: Check,
  bearers: readonly GraphNode[],
  lookback: number,
): Promise<{ nodes: readonly GraphNode[]; cut?: GraphNode }> {
  if (check.of === 'fields') {
    const fields = bearers.map(async (node) => {
      const own = await allFieldsOf(node, lookback);
      return own.length > 0 || node.kind === 'JOB' ? own : [node];
    });
    return { nodes: (await Promise.all(fields)).flat() };
  }
  const wholes = uniqueBy(bearers.map(wholeOf), ({ id }) => id);
  if (check.of === 'upstream') {
    const { nodes, frontier } = await lineageOfAll(view, wholes, { direction: 'UPSTREAM', lookback });
    return { nodes, cut: nodes.find(({ id }) => id === frontier[0]) };
  }
  // A field has no type, control, facet or attestation of its own, so its dataset answers for it.
  const suitsFields = (check.require === 'owner' || check.require === 'term') && !check.kind && !check.types;
  return { nodes: suitsFields ? bearers : wholes };
}

async function isSelected({ kind, types, critical }: Check, node: GraphNode): Promise<boolean> {
  if (kind && node.kind.toLowerCase() !== kind) return false;
  if (types && !types.includes((await typeOf(node)) ?? '')) return false;
  return !critical || isCritical(node);
}

async function meets(
  { require, role, facet = '', days = Infinity }: Check,
  node: GraphNode,
  { views, filedAt }: Inspection,
): Promise<boolean> {
  switch (require) {
    case 'owner':
      return hasOwner(node, role);
    case 'term':
      return isDefined(node);
    case 'control':
      return (await controlsOf(node)).length > 0;
    case 'facet':
      // What no producer speaks of has no facet to send.
      return (await facetKeysOf(node))?.has(facet) ?? true;
    default: {
      if (node.kind === 'JOB') return true;
      const standing = await attestationOf(node, views, filedAt);
      return standing !== null && standing.current && node.view.asOf - standing.attested.asOf <= days * DAY;
    }
  }
}
