import type { ReactNode } from 'react';

export type Tone = 'plain' | 'good' | 'warn' | 'bad' | 'info';

/** Its words carry the meaning, and its tone only repeats that. */
export function Badge({
  tone = 'plain',
  children,
}: {
  readonly tone?: Tone;
  readonly children: ReactNode;
}): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

interface MeterProps {
  readonly label: string;
  readonly share: { readonly count: number; readonly total: number; readonly cannotTell?: string | null };
}

export function Meter({ label, share: { count, total, cannotTell } }: MeterProps): ReactNode {
  return (
    <div className={total > 0 && count === total && !cannotTell ? 'meter whole' : 'meter'}>
      <span title={cannotTell ?? undefined}>
        {label}
        {cannotTell && ': cannot tell'}
      </span>
      <strong>
        {count} of {total}
      </strong>
      <span className="bar" aria-hidden>
        <span style={{ width: `${total === 0 ? 0 : (100 * count) / total}%` }} />
      </span>
    </div>
  );
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString('en-US')} ${amount === 1 ? noun : plural}`;
}

/** `AS_FILED` as "As filed". */
export function words(constant: string): string {
  return constant.charAt(0) + constant.slice(1).toLowerCase().replaceAll('_', ' ');
}
