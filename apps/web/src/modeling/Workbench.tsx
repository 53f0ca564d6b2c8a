import { useQuery } from '@tanstack/react-query';
import { ArrowLeft } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { Link } from 'wouter';
import { request } from '../api/request.js';
import { graphql } from '../generated/index.js';
import { Caution } from '../review/changes.js';
import { NodeFinder } from '../search/Finder.js';
import { useDates } from '../time/dates.js';
import { Problem, Spinner } from '../ui/Loaded.js';
import { NodeIcon } from '../ui/nodes.js';
import { useNodeRef, useQueryString } from '../url/params.js';
import { Canvas } from './Canvas.js';
import { type Draft, isChanged, withLink, withNode } from './draft.js';
import { DraftHeader } from './DraftHeader.js';
import { type Editor, EditorContext } from './editor.js';
import { Inspector } from './Inspector.js';
import { NODE_TYPES } from './kinds.js';
import { useKnown } from './known.js';
import { AddDialog, type Addition } from './NodeDialog.js';
import { Overview } from './Overview.js';
import { datasetAt, distinct, keyOf, type Place, placeOf } from './parts.js';
import { EffectiveDay } from './periods.js';
import { pictureOf } from './picture.js';
import { type Models, useSaid } from './record.js';
import type { ChangeDraft } from './stored-draft.js';

const START = graphql(`
  query ModelingStart($of: NodeRef!) {
    node(of: $of) {
      ...Place
    }
  }
`);

interface Props {
  readonly models: Models;
  readonly draft: Draft;
  readonly change: ChangeDraft;
}

/** Takes the node and the model that the address names into the draft, once. */
function Start({
  draft,
  change,
  onFound,
}: Omit<Props, 'models'> & { readonly onFound: (place: Place) => void }): ReactNode {
  const [search, setSearch] = useQueryString();
  const of = useNodeRef();
  const { data, error } = useQuery({
    queryKey: ['start', of],
    enabled: of !== null,
    queryFn: async () => {
      const node = of && (await request(START, { of: { ...of, field: null } })).node;
      if (!node) throw new Error(`Nothing on record is named “${of?.name ?? ''}”.`);
      return placeOf(node);
    },
  });
  useEffect(() => {
    if (!data) return;
    onFound(data);
    setSearch({ name: null, namespace: null, kind: null, field: null }, { replace: true });
  }, [data]);

  const model = search.get('model');
  const isBusy = draft.nodes.some(isChanged) && draft.model !== '' && draft.model !== model;
  useEffect(() => {
    if (model === null || isBusy) return;
    change((one) => ({ ...one, model }));
    setSearch({ model: null }, { replace: true });
  }, [model, isBusy]);
  return (
    <>
      <Problem error={error} />
      {model !== null && isBusy && (
        <Caution>
          You have a draft for {draft.model}. Submit or discard it to work on {model}.
        </Caution>
      )}
    </>
  );
}

export function Workbench({ models, draft, change }: Props): ReactNode {
  const dates = useDates();
  const [picked, select] = useState<Place | null>(null);
  const [adding, setAdding] = useState<Addition | null>(null);
  const model = draft.model.trim();
  const said = useSaid(models, model);
  const proposal = models.known.get(model)?.proposal;
  const day = draft.validFrom || dates.isoDay();
  const picture = useMemo(
    () => pictureOf(draft, said.data ?? new Map(), new EffectiveDay(day, dates.zone)),
    [draft, said.data, day, dates.zone],
  );
  const node = picture.nodes.find(({ key }) => picked && key === keyOf(picked));
  const at = { asOf: draft.validFrom || null, proposal: said.error ? null : proposal };
  const around = node ? [node.place, ...[...node.inputs, ...node.outputs].map(datasetAt)] : [];
  const known = useKnown(distinct([...draft.nodes.map(({ place }) => place), ...around]), at);

  const panel = useRef<HTMLElement>(null);
  const focused = useRef(node?.key);
  useEffect(() => {
    // The keyboard goes on where the picked node is edited.
    if (focused.current !== node?.key) panel.current?.focus();
    focused.current = node?.key;
  }, [node?.key]);

  const bringIn = (place: Place): void => {
    change((one) => withNode(one, place));
    select(place);
  };
  const connect = (from: Place, to: Place): void => {
    const type = NODE_TYPES.find(({ kind }) => kind !== from.kind);
    const isLinked = picture.links.some(
      (link) => link.state !== 'ended' && keyOf(link.from) === keyOf(from) && keyOf(link.to) === keyOf(to),
    );
    if (from.kind === to.kind && type) setAdding({ type, between: [from, to] });
    else if (!isLinked) change((one) => withLink(one, 'add', from, to));
  };
  const editor: Editor = { draft, change, picture, known, at, select, connect };
  const openProposal = proposal && <Link href={`/review/${proposal}`}>proposal {proposal}</Link>;
  return (
    <EditorContext value={editor}>
      <DraftHeader models={models} />
      <Start draft={draft} change={change} onFound={bringIn} />
      <Problem error={said.error} />
      {openProposal && (
        <div className="notice info">
          <p>
            {said.error ? (
              <>You have an open {openProposal} for this model.</>
            ) : (
              <>This shows your open {openProposal} as if it were merged, and adds to it.</>
            )}
          </p>
        </div>
      )}
      <div className="editor">
        <div className="editor-tools" role="group" aria-label="Add to the canvas">
          <NodeFinder
            label="Bring in what is on record"
            sought={['DATASET', 'JOB']}
            at={{ proposal: at.proposal }}
            onPick={(found) => bringIn(placeOf(found))}
          />
          <small aria-hidden>Add</small>
          {NODE_TYPES.map((type) => (
            <button
              key={type.type}
              type="button"
              className="button small"
              aria-label={`Add a ${type.title.toLowerCase()}`}
              onClick={() => setAdding({ type })}
            >
              <NodeIcon {...type} />
              {type.title}
            </button>
          ))}
        </div>
        <section className="editor-canvas" aria-label="Canvas">
          {said.isPending ? (
            <Spinner />
          ) : picture.nodes.length > 0 ? (
            <Canvas picked={picked} />
          ) : (
            <p className="muted">
              The canvas is empty. Add a feed, or bring in a dataset or job, with the buttons above.
            </p>
          )}
        </section>
        <section
          key={node?.key}
          ref={panel}
          className="editor-panel"
          aria-label={node ? 'Picked node' : 'Draft'}
          tabIndex={0}
        >
          {node && (
            <button type="button" className="button quiet small back" onClick={() => select(null)}>
              <ArrowLeft aria-hidden />
              Your draft
            </button>
          )}
          {node ? <Inspector node={node} /> : <Overview />}
        </section>
      </div>
      {adding && <AddDialog {...adding} onClose={() => setAdding(null)} />}
    </EditorContext>
  );
}
