import type { ReactNode } from 'react';

export function Avatar({ name }: { readonly name: string }): ReactNode {
  const initials = (name.split('@')[0]?.match(/(?<![\p{L}\p{N}])[\p{L}\p{N}]/gu) ?? []).slice(0, 2);
  return (
    <span className="avatar" aria-hidden>
      {initials.join('').toUpperCase()}
    </span>
  );
}
