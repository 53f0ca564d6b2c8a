import { type ReactNode, useState } from 'react';

interface Props<Item> {
  readonly items: readonly Item[];
  readonly first?: number;
  readonly children: (shown: readonly Item[]) => ReactNode;
}

const STEP = 200;

/** The start of a long list that is all at hand, and a way to the rest. */
export function Some<Item>({ items, first = 12, children }: Props<Item>): ReactNode {
  const [shown, setShown] = useState(first);
  const hidden = items.length - shown;
  return (
    <>
      {children(items.slice(0, shown))}
      {hidden > 0 && (
        <button type="button" className="button small more" onClick={() => setShown(shown + STEP)}>
          {hidden > STEP
            ? `Show ${STEP} of the other ${hidden.toLocaleString('en-US')}`
            : `Show the other ${hidden}`}
        </button>
      )}
    </>
  );
}
