import type { Name } from '#model';

export interface Match {
  readonly from: Name;
  readonly to: Name;
  readonly score: number;
  readonly reasons: readonly string[];
  readonly fix: { readonly kind: 'NAMING_RULE' | 'ALIAS' | 'FLOW'; readonly yaml: string };
}

export const MATCH_FIELDS = 'from { namespace name } to { namespace name } score reasons fix { kind yaml }';

/** The lines keep their indentation, so that they can be pasted into a model. */
export function fixLines({ fix }: Match): string[] {
  return [
    'if so, add to a model:',
    ...fix.yaml
      .trimEnd()
      .split('\n')
      .map((line) => `  ${line}`),
  ];
}
