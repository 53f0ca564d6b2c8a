import { createContext, use } from 'react';
import type { Role, SessionQuery } from '../generated/graphql.js';

export const SessionContext = createContext<SessionQuery | null>(null);

export function useSession(): SessionQuery {
  const session = use(SessionContext);
  if (!session) throw new Error('Only a page behind the sign-in has a session');
  return session;
}

/** For what to offer. The server decides what is allowed. */
export function useRole(wanted: Role): boolean {
  return useSession().me.roles.some(({ role }) => role === wanted || role === 'ADMINISTRATOR');
}
