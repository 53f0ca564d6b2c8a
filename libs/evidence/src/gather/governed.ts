import {
  type DefinedPolicy,
  type DefinedTerm,
  exceptionsOf,
  isCritical,
  ownersOf,
  pathOf,
  policiesOf,
  termsOf,
} from '#governance';
import { descriptionOf, type GraphNode, graphNode, typeOf } from '#lineage';
import { byText, least, sortedUnique } from '#model';
import type { Governed, PolicyRecord, TermRecord } from '../dossier.js';
import { partyRecord, placeRecord } from './records.js';

/** Reads the governance of one view's nodes, and keeps the terms and policies that they name. */
export class GovernanceReader {
  private readonly seenTerms = new Set<DefinedTerm>();
  private readonly seenPolicies = new Set<DefinedPolicy>();

  constructor(private readonly lookback: number) {}

  async read(node: GraphNode, withFields = false): Promise<Governed> {
    const [type, description, critical, owners, terms, policies, exceptions] = await Promise.all([
      typeOf(node),
      descriptionOf(node),
      isCritical(node),
      ownersOf(node),
      this.termsOn(node, withFields),
      policiesOf(node, this.lookback),
      exceptionsOf(node),
    ]);
    for (const { policy } of [...policies, ...exceptions]) this.seenPolicies.add(policy);
    return {
      ...{ id: node.id, name: node.field ?? node.name, type, description, critical },
      owners: owners.map(({ party, role, inheritedFrom, claim }) => ({
        party: partyRecord(party),
        role,
        inheritedFrom,
        commit: claim.commit,
      })),
      terms,
      policies: await Promise.all(
        policies.map(async (applied) => {
          const { policy, through, uncertain, claim } = applied;
          const [start] = through === 'UPSTREAM' ? await pathOf(applied) : [];
          return {
            id: policy.id,
            through,
            from: start ? placeRecord(start.node) : null,
            uncertain,
            commit: claim.commit,
          };
        }),
      ),
      exceptions: exceptions
        .toSorted((a, b) => a.claim.id - b.claim.id)
        .map(({ policy, reason, claim }) => ({ policy: policy.id, reason, commit: claim.commit })),
    };
  }

  private async termsOn(node: GraphNode, withFields: boolean): Promise<Governed['terms']> {
    const modeled = withFields ? await node.view.holding(node.ids, 'field') : [];
    const fields = sortedUnique(modeled.map(({ value }) => value.name)).map((name) =>
      graphNode(node.view, node.names, name),
    );
    const found = [node, ...fields].map(async (one) => {
      const [terms, links] = await Promise.all([termsOf(one), one.view.holding(one.ids, 'termLink')]);
      for (const term of terms) this.seenTerms.add(term);
      return terms.map(({ id }) => ({
        id,
        field: one === node ? null : one.field,
        commit: least(links.filter(({ value }) => value.term === id).map(({ commit }) => commit)),
      }));
    });
    return (await Promise.all(found)).flat();
  }

  terms(): TermRecord[] {
    return [...this.seenTerms]
      .map(({ id, name, definition, status, claim }) => ({
        id,
        name,
        definition,
        status,
        commit: claim.commit,
      }))
      .sort((a, b) => byText(a.id, b.id));
  }

  policies(): PolicyRecord[] {
    return [...this.seenPolicies]
      .map(({ id, name, kind = null, description = null, retention = null, reference = null, claim }) => ({
        ...{ id, name, kind, description, retention, reference },
        commit: claim.commit,
      }))
      .sort((a, b) => byText(a.id, b.id));
  }
}
