import { type ReactNode, useState } from 'react';

interface Props {
  readonly label: ReactNode;
  readonly className?: string;
  /** Where several buttons have the same words. */
  readonly fullLabel?: string;
  readonly children: (close: () => void) => ReactNode;
}

export function DialogButton({ label, className = 'button', fullLabel, children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        className={className}
        aria-haspopup="dialog"
        aria-label={fullLabel}
        onClick={() => setOpen(true)}
      >
        {label}
      </button>
      {isOpen && children(() => setOpen(false))}
    </>
  );
}
