import type { AspectValues } from './aspects.js';
import { type Check, type Control, OWNER, type Policy, type Term } from './governance.js';

// A reviewer approves what these lines say, so each one shows all of its value.

function withNotes(text: string, notes: readonly (string | false | undefined)[]): string {
  const given = notes.filter((note) => typeof note === 'string');
  return given.length > 0 ? `${text} (${given.join('; ')})` : text;
}

export function describeParty({ kind, handle, fullName, email, knownAs }: AspectValues['party']): string {
  const names = knownAs && `known to producers as ${knownAs.map((one) => one.handle).join(', ')}`;
  return withNotes(`${kind} ${handle}: ${fullName}`, [email, names]);
}

export function describeTerm({ id, name, definition, synonyms, parent, status, critical }: Term): string {
  return withNotes(`term ${id}: ${name}, "${definition}"`, [
    status,
    critical && 'critical',
    parent && `under ${parent}`,
    synonyms && `also ${synonyms.join(', ')}`,
  ]);
}

export function describePolicy(policy: Policy): string {
  const { id, name, description, kind, retention, reference, propagates, checks = [] } = policy;
  return withNotes(`policy ${id}: ${name}${description === undefined ? '' : `, "${description}"`}`, [
    kind,
    retention && `keep ${retention}`,
    reference,
    propagates && 'propagates downstream',
    ...checks.map(describeCheck),
  ]);
}

export function describeCheck(check: Check): string {
  if (check.forbid) return `must not reach ${check.forbid.join(' or ')}`;
  return `${describeScope(check)} needs ${describeRequirement(check)}`;
}

function describeScope({ of = 'node', kind, types, critical }: Check): string {
  const noun = `${critical ? 'critical ' : ''}${of === 'fields' ? 'field' : (types?.join(' or ') ?? kind ?? 'node')}`;
  return `each ${noun}${of === 'upstream' ? ' upstream' : ''}`;
}

export function describeRequirement({ require, role = OWNER, facet = '', days }: Check): string {
  if (require === 'owner') return `${/^[aeiou]/i.test(role) ? 'an' : 'a'} ${role}`;
  if (require === 'facet') return `the facet ${facet}`;
  if (require === 'attestation')
    return `a current attestation${days === undefined ? '' : ` at most ${days} days old`}`;
  return require === 'term' ? 'an approved term' : 'a control';
}

export function describeControl(
  { frequency, description, evidence }: Omit<Control, 'performer'>,
  performer: string,
): string {
  return withNotes(`control "${description}"`, [
    `${frequency}, by ${performer}`,
    evidence && `evidence: ${evidence}`,
  ]);
}
