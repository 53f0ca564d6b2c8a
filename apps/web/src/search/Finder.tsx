import './finder.css';
import { Search } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type Ref, useEffect, useId, useState } from 'react';
import { useGraphql } from '../api/hooks.js';
import { type At, type PlaceFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useAt } from '../url/params.js';
import { type Found, FoundLine, type Sought } from './found.js';

const FIND = graphql(`
  query Find(
    $text: String!
    $at: At
    $datasets: Boolean!
    $jobs: Boolean!
    $fields: Boolean!
    $terms: Boolean!
  ) {
    datasets: search(text: $text, at: $at, kind: DATASET, first: 6) @include(if: $datasets) {
      nextCursor
      items {
        ...Place
        type
        system
      }
    }
    jobs: search(text: $text, at: $at, kind: JOB, first: 4) @include(if: $jobs) {
      nextCursor
      items {
        ...Place
        type
        system
      }
    }
    fields: search(text: $text, at: $at, kind: FIELD, first: 5) @include(if: $fields) {
      nextCursor
      items {
        ...Place
        type
        system
      }
    }
    terms(text: $text, at: $at, first: 4) @include(if: $terms) {
      nextCursor
      items {
        id
        name
        definition
      }
    }
  }
`);

const TYPING_MS = 120;

interface Props {
  readonly label: string;
  readonly sought: readonly Sought[];
  readonly onPick: (found: Found) => void;
  readonly inputRef?: Ref<HTMLInputElement>;
  /** The key that leads here. */
  readonly shortcut?: string;
  /** By default the moment on show. */
  readonly at?: At;
}

/** A search box whose matches are picked by keyboard or mouse. */
export function Finder({ label, sought, onPick, inputRef, shortcut, at }: Props): ReactNode {
  const id = useId();
  const [typed, setTyped] = useState('');
  const [text, setText] = useState('');
  const [active, setActive] = useState(0);
  const [hasFocus, setFocus] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setText(typed.trim()), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const shown = useAt();
  const wanted = {
    datasets: sought.includes('DATASET'),
    jobs: sought.includes('JOB'),
    fields: sought.includes('FIELD'),
    terms: sought.includes('TERM'),
  };
  const { data, error, isPlaceholderData } = useGraphql(
    FIND,
    { text, at: at ?? shown, ...wanted },
    { enabled: text !== '', keepPrevious: true },
  );
  const isCurrent = data !== undefined && !isPlaceholderData && text === typed.trim();
  const lists = [data?.datasets, data?.jobs, data?.fields];
  const matches: Found[] = [
    ...lists.flatMap((list) => list?.items ?? []).map((node) => ({ node })),
    ...(data?.terms?.items ?? []).map((term) => ({ term })),
  ];
  const isOpen = hasFocus && typed.trim() !== '';

  const pick = (found: Found | undefined): void => {
    if (!found) return;
    setTyped('');
    onPick(found);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!isOpen || (step === undefined && event.key !== 'Enter' && event.key !== 'Escape')) return;
    event.preventDefault();
    if (step !== undefined) setActive((active + step + matches.length) % Math.max(1, matches.length));
    else if (event.key === 'Escape') setTyped('');
    // What is listed may still be the answer to the text before.
    else if (isCurrent) pick(matches[active]);
  };
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' });
  }, [id, active]);

  const hasMore = [...lists, data?.terms].some((list) => list?.nextCursor);
  const status =
    error?.message ??
    (!isCurrent
      ? 'Searching…'
      : matches.length === 0
        ? `Nothing matches “${text}”.`
        : hasMore && 'There are more. Type on to narrow them.');
  return (
    <div className="finder">
      <Search aria-hidden />
      <input
        ref={inputRef}
        role="combobox"
        aria-label={label}
        aria-expanded={isOpen}
        aria-controls={id}
        aria-autocomplete="list"
        aria-activedescendant={isOpen && matches[active] ? `${id}-${active}` : undefined}
        aria-keyshortcuts={shortcut}
        placeholder={label}
        autoComplete="off"
        spellCheck={false}
        maxLength={1000}
        value={typed}
        onChange={({ target }) => {
          setTyped(target.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
        onFocus={() => setFocus(true)}
        onBlur={() => setFocus(false)}
      />
      {shortcut && !hasFocus && <kbd aria-hidden>{shortcut}</kbd>}
      <div className="matches" hidden={!isOpen} onMouseDown={(event) => event.preventDefault()}>
        <ul id={id} role="listbox" aria-label="Matches" aria-busy={isOpen && !isCurrent && !error}>
          {isOpen &&
            matches.map((found, index) => (
              <li
                key={index}
                id={`${id}-${index}`}
                role="option"
                aria-selected={index === active}
                onClick={() => pick(found)}
                onMouseMove={() => setActive(index)}
              >
                <FoundLine found={found} />
              </li>
            ))}
        </ul>
        {isOpen && status && <p role="status">{status}</p>}
      </div>
    </div>
  );
}

type NodeFinderProps = Omit<Props, 'onPick' | 'sought'> & {
  readonly sought: readonly PlaceFragment['kind'][];
  readonly onPick: (node: NonNullable<Found['node']>) => void;
};

export function NodeFinder({ onPick, ...props }: NodeFinderProps): ReactNode {
  return <Finder {...props} onPick={({ node }) => node && onPick(node)} />;
}
