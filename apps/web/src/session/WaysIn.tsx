import { ChevronRight, LogIn } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { Problem } from '../ui/Loaded.js';
import { useAttempt } from './attempt.js';
import { Avatar } from './Avatar.js';
import { leaveForProvider, signIn, type Status } from './visit.js';

export function WaysIn({ status: { personas, provider, problem } }: { readonly status: Status }): ReactNode {
  const { run, isBusy, error } = useAttempt();
  const [key, setKey] = useState('');
  const hint = useId();
  const isKeyOnly = personas.length === 0 && provider === null;
  return (
    <div className="ways-in" aria-busy={isBusy}>
      <Problem error={error ?? (problem === null || isBusy ? null : new Error(problem))} />
      {personas.length > 0 && (
        <ul className="personas" aria-label="People of the demo">
          {personas.map(({ name, fullName, title, duties }) => (
            <li key={name}>
              <button type="button" onClick={() => run(() => signIn({ persona: name }))}>
                <Avatar name={fullName} />
                <span>
                  <strong>{title}</strong> <span className="muted">{fullName}</span>
                  <small className="under">{duties}</small>
                </span>
                <ChevronRight aria-hidden />
              </button>
            </li>
          ))}
        </ul>
      )}
      {provider !== null && (
        <button type="button" className="button primary provider" onClick={() => run(leaveForProvider)}>
          <LogIn aria-hidden />
          Continue with {provider}
        </button>
      )}
      {!isKeyOnly && <p className="or">or</p>}
      <form
        onSubmit={(event) => {
          event.preventDefault();
          run(() => signIn({ key: key.trim() }));
        }}
      >
        <label className="field">
          Your key
          <input
            type="password"
            required
            autoFocus={isKeyOnly}
            autoComplete="off"
            placeholder="varve_…"
            aria-describedby={hint}
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
        </label>
        <button className={isKeyOnly ? 'button primary' : 'button'}>Sign in</button>
        <small id={hint}>
          An administrator can issue you one. Their own was shown when the server first started, and is in{' '}
          <code>admin.key</code> in its data folder.
        </small>
      </form>
    </div>
  );
}
