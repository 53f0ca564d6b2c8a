import type { ReactNode } from 'react';
import { useGraphql } from '../api/hooks.js';
import { graphql } from '../generated/index.js';

const CHOICES = graphql(`
  query PartyChoices {
    parties(first: 1000) {
      items {
        id
        name
      }
    }
  }
`);

/** Today's parties, as suggestions for an input. Any other id can still be typed. */
export function PartyOptions({ id }: { readonly id: string }): ReactNode {
  const parties = useGraphql(CHOICES, {}).data?.parties.items ?? [];
  return (
    <datalist id={id}>
      {parties.map((party) => (
        <option key={party.id} value={party.id}>
          {party.name}
        </option>
      ))}
    </datalist>
  );
}
