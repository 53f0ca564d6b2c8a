import { type ReactNode, useState } from 'react';

interface Props {
  readonly value: string;
  readonly max?: string;
  /** Called with a whole day, or with nothing once it is cleared. */
  readonly onChange: (day: string) => void;
}

/** A browser reports the years 0002, 0020 and 0202 while 2026 is typed, and nothing while a part is retyped. */
export function DayInput({ value, max = '2250-12-31', onChange }: Props): ReactNode {
  const [typed, setTyped] = useState<string | null>(null);
  return (
    <input
      type="date"
      min="1900-01-01"
      max={max}
      value={typed ?? value}
      onChange={({ target }) => {
        const isWhole = target.value === '' ? !target.validity.badInput : target.value >= target.min;
        setTyped(isWhole ? null : target.value);
        if (isWhole) onChange(target.value);
      }}
      onBlur={() => setTyped(null)}
    />
  );
}
