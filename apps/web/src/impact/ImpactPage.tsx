import { type ReactNode, useState } from 'react';
import { useGraphql } from '../api/hooks.js';
import type { NodeRef, WhatIfChange } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { NodeFinder } from '../search/Finder.js';
import { textOf } from '../ui/file-text.js';
import { FileButton } from '../ui/FileButton.js';
import { Empty, Problem } from '../ui/Loaded.js';
import { NodeLink } from '../ui/nodes.js';
import { Card, Page } from '../ui/Page.js';
import { nodeParams, useAt, useNodeRef, useQueryString } from '../url/params.js';
import { NodeImpact, WhatIfImpact } from './ImpactView.js';

const FIELDS = graphql(`
  query FieldNames($of: NodeRef!, $at: At) {
    node(of: $of, at: $at) {
      kind
      fields {
        name
      }
    }
  }
`);

const OF_FIELD = { drop: 'it were dropped', rename: 'it were renamed', retype: 'its type changed' };
const OF_WHOLE = { retire: 'it were retired' };
const LOOKBACKS = [0, 35, 100, 400];
const MAX_FILE_BYTES = 8 * 2 ** 20;

type ModelFile = { readonly name: string } & ({ readonly text: string } | { readonly error: Error });

async function modelFileOf(file: File): Promise<ModelFile> {
  const { name } = file;
  if (file.size > MAX_FILE_BYTES)
    return { name, error: new Error('That file is past the limit of 8 MB for a model.') };
  return textOf(file).then(
    (text) => ({ name, text }),
    (error: unknown) => ({ name, error: error as Error }),
  );
}

function changeOf(of: NodeRef, kind: string, to: string): WhatIfChange | null {
  if (kind === 'rename' || kind === 'retype') return to === '' ? null : { [kind]: { of, to } };
  return { [kind]: of };
}

export default function ImpactPage(): ReactNode {
  const [search, setSearch] = useQueryString();
  const [of, at] = [useNodeRef(), useAt()];
  const [file, setFile] = useState<ModelFile | null>(null);
  const node = useGraphql(FIELDS, { of: { name: '', ...of, field: null }, at }, { enabled: of !== null }).data
    ?.node;

  const changes: Record<string, string> = of?.field == null ? OF_WHOLE : OF_FIELD;
  const kind = Object.keys(changes).find((one) => one === search.get('change')) ?? '';
  const to = search.get('to') ?? '';
  const days = search.get('lookback') ?? '';
  const lookback = /^\d+$/.test(days) ? Number(days) : 100;
  const change = of && kind ? changeOf(of, kind, to) : null;
  const fields = [
    ...new Set([...(node?.fields.map(({ name }) => name) ?? []), ...(of?.field == null ? [] : [of.field])]),
  ];

  const open = async (chosen: File | undefined): Promise<void> => {
    if (chosen) setFile(await modelFileOf(chosen));
  };

  return (
    <Page
      title="Impact"
      lead="What depends on something, and what a change would break. Asking changes nothing."
    >
      <Card
        title="Question"
        lead={
          file ? `If the model file ${file.name} were applied` : of && <NodeLink node={of} withNamespace />
        }
        actions={
          <FileButton accept=".yaml,.yml,.json" onPick={([chosen]) => void open(chosen)}>
            Try a model file
          </FileButton>
        }
      >
        <div className="impact-question">
          <NodeFinder
            label="Pick a dataset, job or field"
            sought={['DATASET', 'JOB', 'FIELD']}
            onPick={(picked) => {
              setFile(null);
              setSearch({ ...nodeParams(picked), change: null, to: null });
            }}
          />
          {of && !file && fields.length > 0 && (
            <label className="field">
              Field
              <select value={of.field ?? ''} onChange={({ target }) => setSearch({ field: target.value })}>
                <option value="">All of it</option>
                {fields.map((name) => (
                  <option key={name} value={name}>
                    {name}
                  </option>
                ))}
              </select>
            </label>
          )}
          {of && !file && (
            <label className="field">
              What if
              <select value={kind} onChange={({ target }) => setSearch({ change: target.value, to: null })}>
                <option value="">anything changed</option>
                {Object.entries(changes).map(([value, text]) => (
                  <option key={value} value={value}>
                    {text}
                  </option>
                ))}
              </select>
            </label>
          )}
          {!file && (kind === 'rename' || kind === 'retype') && (
            <label className="field">
              {kind === 'rename' ? 'New name' : 'New type'}
              <input
                key={kind + to}
                defaultValue={to}
                onBlur={({ target }) => target.value.trim() !== to && setSearch({ to: target.value.trim() })}
                onKeyDown={({ key, currentTarget }) =>
                  key === 'Enter' && setSearch({ to: currentTarget.value.trim() })
                }
              />
            </label>
          )}
          <label className="field">
            Look back
            <select value={lookback} onChange={({ target }) => setSearch({ lookback: target.value })}>
              {[...new Set([...LOOKBACKS, lookback])].map((one) => (
                <option key={one} value={one}>
                  {one} days
                </option>
              ))}
            </select>
          </label>
        </div>
      </Card>
      {file ? (
        'error' in file ? (
          <Problem error={file.error} />
        ) : (
          <WhatIfImpact change={{ model: file.text }} {...{ at, lookback }} />
        )
      ) : !of ? (
        <Empty>Pick something above to see the reports that depend on it, and whom to tell.</Empty>
      ) : !kind ? (
        <NodeImpact {...{ of, at, lookback }} />
      ) : change ? (
        <WhatIfImpact {...{ change, at, lookback }} />
      ) : (
        <Empty>Type the new {kind === 'rename' ? 'name' : 'type'}, then press Enter.</Empty>
      )}
    </Page>
  );
}
