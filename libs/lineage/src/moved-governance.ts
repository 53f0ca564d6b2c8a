import type { Snapshot } from '#ledger';
import {
  type Aspect,
  aspectsWhere,
  byText,
  fieldId,
  type NamedField,
  type NodeId,
  type RecordedClaim,
  type Rules,
} from '#model';
import { covers, type Instant } from '#time';

/** What a modeler's `renamedFrom` moves. Attestations and filings are records of the past, and stay. */
export const MOVED_ASPECTS: readonly Aspect[] = aspectsWhere(
  ({ governs, followsRename }) => governs ?? followsRename,
);

/** The modeled claims that hold of other subjects than they name, because their datasets were renamed. */
export class MovedGovernance {
  /** By id, each under its present subject. */
  private readonly moved = new Map<number, RecordedClaim>();
  /** The fields that claims have moved to, which nothing else need have named. */
  readonly fields = new Map<NodeId, NamedField>();

  static async at(snapshot: Snapshot, rules: Rules, asOf: Instant): Promise<MovedGovernance> {
    const governance = new MovedGovernance();
    const renames = rules.renamesAt(asOf).sort((a, b) => a.from - b.from || byText(a.subject, b.subject));
    const load = async (subjects: readonly NodeId[]): Promise<RecordedClaim[]> =>
      (await snapshot.claims.about(subjects, MOVED_ASPECTS)).filter(
        (claim) => claim.origin === 'MODELED' && covers(claim, asOf),
      );
    const ofDatasets = await load(renames.map(({ value }) => value.node));
    const ofFields = await load(ofDatasets.flatMap((claim) => (claim.aspect === 'field' ? claim.key : [])));
    const fields = await snapshot.names.fieldsByIds(ofFields.map(({ subject }) => subject));
    const fieldsById = new Map(fields.map((field) => [field.id, field]));

    for (const claim of [...ofDatasets, ...ofFields]) {
      const field = fieldsById.get(claim.subject);
      const named = field?.dataset ?? claim.subject;
      let dataset = named;
      let since = claim.from;
      for (const { subject, value, from } of renames) {
        if (value.node !== dataset || from <= since) continue;
        dataset = subject;
        since = from;
      }
      if (dataset !== named) governance.move(claim, dataset, field?.name);
    }
    return governance;
  }

  private move(claim: RecordedClaim, dataset: NodeId, field: string | undefined): void {
    const name = claim.aspect === 'field' ? claim.value.name : field;
    if (name !== undefined) this.fields.set(fieldId(dataset, name), { dataset, name });
    const subject = field === undefined ? dataset : fieldId(dataset, field);
    const key = claim.aspect === 'field' ? fieldId(dataset, claim.value.name) : claim.key;
    this.moved.set(claim.id, { ...claim, subject, key });
  }

  /** The claims that hold of some subjects, given those that name them. Null stands for all subjects. */
  applyTo(
    named: readonly RecordedClaim[],
    aspect: Aspect,
    subjects: readonly NodeId[] | null,
  ): RecordedClaim[] {
    const wanted = subjects && new Set(subjects);
    const arrived = [...this.moved.values()].filter(
      (claim) => claim.aspect === aspect && (wanted?.has(claim.subject) ?? true),
    );
    return [...named.filter(({ id }) => !this.moved.has(id)), ...arrived];
  }
}
