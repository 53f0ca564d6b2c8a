import type { ReactNode } from 'react';
import { useSession } from './session.js';

export function Account(): ReactNode {
  const { me } = useSession();
  return (
    <div className="account">
      <strong>{me.name}</strong>
      <small>{me.roles.map(({ role }) => role.toLowerCase()).join(', ')}</small>
    </div>
  );
}
