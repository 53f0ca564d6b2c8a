import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Problem } from '../ui/Loaded.js';
import { useAttempt } from './attempt.js';
import { signOut, type Status } from './visit.js';
import { WaysIn } from './WaysIn.js';

/** Covers the page, and any dialog of its own, until someone signs in. Escape does not uncover it. */
export function SignInAgain({ user, status }: { readonly user: string; readonly status: Status }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const { run, error } = useAttempt();
  useEffect(() => {
    const opener = document.activeElement;
    if (!dialog.current?.open) dialog.current?.showModal();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      className="dialog sign-in-again"
      aria-labelledby={heading}
      onClose={(event) => event.currentTarget.showModal()}
    >
      <h2 id={heading}>Sign in again</h2>
      <p className="lead">
        {status.ended ?? 'Your session has ended.'} Sign in as <strong>{user}</strong> to go on where you
        were.
      </p>
      <WaysIn status={status} />
      <Problem error={error} />
      <button type="button" className="button quiet" onClick={() => run(signOut)}>
        Leave this page and sign out
      </button>
    </dialog>
  );
}
