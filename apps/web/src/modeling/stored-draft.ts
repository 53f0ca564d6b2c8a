import { useCallback, useEffect, useRef, useState } from 'react';
import { useSession } from '../session/session.js';
import { type Draft, EMPTY_DRAFT } from './draft.js';

export type ChangeDraft = (change: (draft: Draft) => Draft) => void;

function load(key: string): Draft {
  try {
    return { ...EMPTY_DRAFT, ...(JSON.parse(localStorage.getItem(key) ?? '{}') as Partial<Draft>) };
  } catch {
    return EMPTY_DRAFT;
  }
}

function save(key: string, draft: Draft): boolean {
  try {
    if (draft === EMPTY_DRAFT) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(draft));
    return true;
  } catch {
    return false;
  }
}

/** The user's draft, which this browser keeps and all its tabs share. */
export function useStoredDraft(): { draft: Draft; change: ChangeDraft; isSaved: boolean } {
  const key = `varve.draft.1.${useSession().me.name}`;
  const [state, setState] = useState(() => ({ draft: load(key), isSaved: true }));
  const latest = useRef(state.draft);
  useEffect(() => {
    const follow = (event: StorageEvent): void => {
      if (event.key !== key) return;
      latest.current = load(key);
      setState({ draft: latest.current, isSaved: true });
    };
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, [key]);
  const change = useCallback<ChangeDraft>(
    (next) => {
      latest.current = next(latest.current);
      setState({ draft: latest.current, isSaved: save(key, latest.current) });
    },
    [key],
  );
  return { ...state, change };
}
