import { Boxes, GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { useDates } from '../time/dates.js';
import { DayInput } from '../ui/DayInput.js';
import { count } from '../ui/marks.js';
import { useQueryString } from '../url/params.js';
import type { Moment } from './fetch.js';
import { NO_COMPARISON, selecting, type View } from './view.js';

interface ChoiceProps {
  readonly label: string;
  readonly value: string;
  readonly options: readonly (readonly [value: string, text: string])[];
  readonly onChange: (value: string) => void;
}

function Choice({ label, value, options, onChange }: ChoiceProps): ReactNode {
  return (
    <select aria-label={label} title={label} value={value} onChange={({ target }) => onChange(target.value)}>
      {options.map(([one, text]) => (
        <option key={one} value={one}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** The usual ones, and the one that the address gives. */
const amounts = (usual: readonly number[], given: number): number[] =>
  [...new Set([...usual, given])].sort((a, b) => a - b);

interface Props {
  readonly view: View;
  readonly isTracing: boolean;
  /** The day that a comparison starts with. */
  readonly earlier: string;
}

export function Toolbar({ view, isTracing, earlier }: Props): ReactNode {
  const [, change] = useQueryString();
  const depthValue = (depth: number): string => (depth === Infinity ? '' : String(depth));
  return (
    <div className="row graph-tools" role="group" aria-label="View">
      <Choice
        label="Direction"
        value={view.direction}
        options={[
          ['BOTH', 'Both ways'],
          ['UPSTREAM', 'Upstream'],
          ['DOWNSTREAM', 'Downstream'],
        ]}
        onChange={(direction) => change({ direction })}
      />
      <Choice
        label="Depth"
        value={depthValue(view.depth)}
        options={amounts([1, 2, 3, 5, Infinity], view.depth).map((one) => [
          depthValue(one),
          one === Infinity ? 'Any depth' : count(one, 'step'),
        ])}
        onChange={(depth) => change({ depth, folds: null })}
      />
      <Choice
        label="Jobs"
        value={view.jobs}
        options={[
          ['icons', 'Jobs as icons'],
          ['named', 'Jobs by name'],
          ['hidden', 'Jobs hidden'],
        ]}
        onChange={(jobs) => change({ jobs })}
      />
      <Choice
        label="Lookback, which adds edges that have ended"
        value={String(view.lookback)}
        options={amounts([0, 7, 31, 100, 366], view.lookback).map((days) => [
          String(days),
          days === 0 ? 'No lookback' : `Look back ${count(days, 'day')}`,
        ])}
        onChange={(lookback) => change({ lookback })}
      />
      <button
        type="button"
        className="button small"
        aria-pressed={view.isGrouped && !isTracing}
        disabled={isTracing}
        onClick={() => change({ group: view.isGrouped ? null : 'system', ...selecting({}) })}
      >
        <Boxes aria-hidden />
        By system
      </button>
      <button
        type="button"
        className="button small"
        aria-pressed={view.from !== null}
        onClick={() => change({ ...(view.from ? NO_COMPARISON : { fromAsOf: earlier }), ...selecting({}) })}
      >
        <GitCompareArrows aria-hidden />
        Compare
      </button>
    </div>
  );
}

/** `moment` is what the server made of the address, once it has answered. */
export function CompareBar({
  view: { from },
  sides,
}: {
  readonly view: View;
  readonly sides: Readonly<Record<'from' | 'to', Moment>> | undefined;
}): ReactNode {
  const [, change] = useQueryString();
  const dates = useDates();
  const knownAt = from?.knownAt ?? (from?.commit == null ? undefined : sides?.from.knownAt);
  const isBackwards =
    sides && (sides.from.asOf > sides.to.asOf || Number(sides.from.commit) > Number(sides.to.commit));
  return (
    <div className="row graph-bar" role="group" aria-label="Moment to compare with">
      <strong>Changes since</strong>
      <label>
        what was true on
        <DayInput value={dates.isoDay(from?.asOf ?? knownAt)} onChange={(fromAsOf) => change({ fromAsOf })} />
      </label>
      <label>
        as it was known on
        <DayInput
          value={dates.isoDay(knownAt)}
          max={dates.isoDay()}
          onChange={(fromKnownAt) => change({ fromKnownAt, fromCommit: null })}
        />
      </label>
      <button type="button" className="button small" onClick={() => change(selecting({}))}>
        List differences
      </button>
      {isBackwards && (
        <strong role="status">
          This runs backwards: “added” is what the earlier moment has, and the later one lacks.
        </strong>
      )}
    </div>
  );
}
