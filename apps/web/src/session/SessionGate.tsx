import type { ReactNode } from 'react';
import { useGraphql } from '../api/hooks.js';
import { graphql } from '../generated/index.js';
import { Loaded } from '../ui/Loaded.js';
import { SessionContext } from './session.js';

const SESSION = graphql(`
  query Session {
    me {
      name
      actsFor
      parties
      credential
      roles {
        role
        namespaces
      }
    }
    store {
      timeZone
      simulated
    }
  }
`);

/** Shows the app to whoever may read. */
export function SessionGate({ children }: { readonly children: ReactNode }): ReactNode {
  const session = useGraphql(SESSION, {});
  return (
    <Loaded query={session}>{(data) => <SessionContext value={data}>{children}</SessionContext>}</Loaded>
  );
}
