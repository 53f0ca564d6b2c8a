import type { ReactNode } from 'react';
import { Dialog } from './Dialog.js';
import { Problem } from './Loaded.js';

/** What was typed into a form, by the names of its controls. */
export interface Typed {
  text(name: string): string;
  /** Null where it was left empty. */
  optional(name: string): string | null;
  all(name: string): string[];
}

export function typedIn(form: HTMLFormElement): Typed {
  const data = new FormData(form);
  const all = (name: string): string[] =>
    data.getAll(name).flatMap((value) => (typeof value === 'string' ? [value.trim()] : []));
  return { all, text: (name) => all(name)[0] ?? '', optional: (name) => all(name).find(Boolean) ?? null };
}

interface Props {
  readonly title: string;
  readonly submit: string;
  readonly action: { readonly error: Error | null; readonly isPending: boolean };
  readonly onSubmit: (typed: Typed) => void;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** A form that stays open, with what was typed, until its action has succeeded. */
export function FormDialog({ title, submit, action, onSubmit, onClose, children }: Props): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!action.isPending) onSubmit(typedIn(event.currentTarget));
        }}
      >
        {children}
        <Problem error={action.error} />
        <div className="row">
          <button type="submit" className="button primary" aria-busy={action.isPending}>
            {submit}
          </button>
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
        </div>
      </form>
    </Dialog>
  );
}
