import { createContext, use } from 'react';
import type { At } from '../generated/graphql.js';
import type { Draft } from './draft.js';
import type { useKnown } from './known.js';
import type { Place } from './parts.js';
import type { Picture } from './picture.js';
import type { ChangeDraft } from './stored-draft.js';

/** What the parts of the modeling page share. */
export interface Editor {
  readonly draft: Draft;
  readonly change: ChangeDraft;
  readonly picture: Picture;
  readonly known: ReturnType<typeof useKnown>;
  /** The effective day, as if the author's open proposal were merged. */
  readonly at: At;
  readonly select: (place: Place | null) => void;
  /** Between two of a kind, it asks for what stands between them. */
  readonly connect: (from: Place, to: Place) => void;
}

export const EditorContext = createContext<Editor | null>(null);

export function useEditor(): Editor {
  const editor = use(EditorContext);
  if (!editor) throw new Error('Only a part of the modeling page has an editor');
  return editor;
}
