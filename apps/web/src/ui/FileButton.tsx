import type { ReactNode } from 'react';

interface Props {
  readonly accept: string;
  readonly multiple?: boolean;
  readonly className?: string;
  readonly onPick: (files: File[]) => void;
  readonly children: ReactNode;
}

/** It keeps no choice, so a file that has been mended can be picked again. */
export function FileButton({ className = 'button small', onPick, children, ...input }: Props): ReactNode {
  return (
    <label className={`${className} file-button`}>
      {children}
      <input
        type="file"
        className="unseen"
        value=""
        onChange={({ target }) => onPick([...(target.files ?? [])])}
        {...input}
      />
    </label>
  );
}
