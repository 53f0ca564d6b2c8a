import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAttempt } from './attempt.js';
import { Avatar } from './Avatar.js';
import { useSession } from './session.js';
import { signIn, signOut, useVisit } from './visit.js';

export function Account(): ReactNode {
  const { me } = useSession();
  const { status } = useVisit();
  const { run, isBusy, error } = useAttempt();
  const personas = status?.hasSession ? status.personas : [];
  return (
    <section className="account" aria-label="Account" aria-busy={isBusy}>
      {personas.length > 0 && (
        <div className="switcher" role="group" aria-label="Try it as">
          <small aria-hidden>Try it as</small>
          {personas.map(({ name, fullName, title, duties }) => (
            <button
              key={name}
              type="button"
              className="button quiet small"
              title={`${fullName}. ${duties}.`}
              aria-pressed={name === me.name}
              onClick={() => run(() => signIn({ persona: name }))}
            >
              <Avatar name={fullName} />
              {title}
            </button>
          ))}
        </div>
      )}
      <p className="who">
        <strong className="under">{me.name}</strong>
        <small>{me.roles.map(({ role }) => role.toLowerCase()).join(', ')}</small>
      </p>
      {status?.hasSession && (
        <button type="button" className="button quiet small" onClick={() => run(signOut)}>
          <LogOut aria-hidden />
          Sign out
        </button>
      )}
      {error && (
        <small className="notice bad" role="alert">
          {error.message}
        </small>
      )}
    </section>
  );
}
