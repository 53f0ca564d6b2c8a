import { type FieldName, includes, type Mapping } from './parts.js';

/** `BAL-AMT`, `bal_amt` and `BalAmt` are one name. */
function plain({ field }: FieldName): string {
  return field.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '') || field;
}

export function copying(from: FieldName, to: FieldName): Mapping {
  return { from, to, rule: '', direct: true, masking: false };
}

/** A mapping for each target that has none yet, where just one source has its name. */
export function matchByName(
  sources: readonly FieldName[],
  targets: readonly FieldName[],
  mappings: readonly Mapping[],
): Mapping[] {
  const mapped = mappings.map(({ to }) => to);
  return targets
    .filter((target) => !includes(mapped, target))
    .flatMap((target) => {
      const [source, ...rivals] = sources.filter((one) => plain(one) === plain(target));
      return source && rivals.length === 0 ? copying(source, target) : [];
    });
}
