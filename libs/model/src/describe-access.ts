import { type AccessValues, describeGrant } from './access.js';
import type { Fact } from './claim.js';

export function describeAccess(fact: Fact<keyof AccessValues>, label: (id: string) => string): string {
  const who = label(fact.subject);
  switch (fact.aspect) {
    case 'grant':
      return `${who} is ${describeGrant(fact.value)}`;
    case 'membership':
      return `${who} belongs to ${label(fact.value.party)}`;
    case 'key': {
      const { description, actsFor } = fact.value;
      return `${who} has the key "${description}" (${fact.key})${actsFor ? `, acting for ${label(actsFor)}` : ''}`;
    }
    case 'identity':
      return `${who} signs in as ${fact.value.handle} at ${fact.value.issuer}`;
    case 'suspension':
      return `key ${fact.key} is suspended`;
    case 'groupRights': {
      const { grants, parties } = fact.value;
      const rights = [...grants.map(describeGrant), ...parties.map((party) => `member of ${label(party)}`)];
      return `${who} is by groups: ${rights.join('; ') || 'nothing'}`;
    }
  }
}
