import { FileText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { CitedFragment, Origin } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { grouped } from '../graph/graph.js';

graphql(`
  fragment Cited on Citation {
    file
    digest
    tab
    sourceCommit
    line
  }
`);

/** The server gives no more than this many. */
const MOST = 1000;
const FILES_AT_FIRST = 4;
const RUNS_AT_FIRST = 8;

/** Such as 2–4, 9. */
function runsOf(lines: readonly number[]): string[] {
  const all = new Set(lines);
  return [...all]
    .filter((line) => !all.has(line - 1))
    .sort((a, b) => a - b)
    .map((first) => {
      let last = first;
      while (all.has(last + 1)) last++;
      return first === last ? String(first) : `${first}–${last}`;
    });
}

interface Props {
  readonly citations: readonly CitedFragment[];
  /** Of the claims that they back. A scan has lines, and a spreadsheet rows. */
  readonly origins: readonly Origin[];
  readonly withDigest?: boolean;
}

/** Where something was read: a spreadsheet's tab and rows, or a member of scanned source and its lines. */
export function Citations({ citations, origins, withDigest = false }: Props): ReactNode {
  const [isWhole, setWhole] = useState(false);
  if (citations.length === 0) return null;
  const places = [
    ...grouped(citations, ({ file, digest, tab }) => JSON.stringify([file, digest, tab])).values(),
  ].flatMap(([first, ...rest]) =>
    first
      ? { ...first, runs: runsOf([first, ...rest].map(({ line }) => line)), isOne: rest.length === 0 }
      : [],
  );
  const isCut =
    !isWhole && (places.length > FILES_AT_FIRST || places.some(({ runs }) => runs.length > RUNS_AT_FIRST));
  return (
    <div className="citations">
      {places
        .slice(0, isCut ? FILES_AT_FIRST : undefined)
        .map(({ file, digest, tab, sourceCommit, runs, isOne }, index) => {
          const isSheet = tab != null || !origins.includes('SCANNED') || /\.[ct]sv$/i.test(file);
          return (
            <small key={index} title={`SHA-256 ${digest}`}>
              <FileText aria-hidden />
              <span>
                <bdi>{file}</bdi>
                {tab != null && (
                  <>
                    , tab <bdi>{tab}</bdi>
                  </>
                )}
                , {isSheet ? 'row' : 'line'}
                {isOne ? '' : 's'} {runs.slice(0, isCut ? RUNS_AT_FIRST : undefined).join(', ')}
                {isCut && runs.length > RUNS_AT_FIRST && '…'}
                {sourceCommit != null && `, git commit ${sourceCommit.replace(/^(\w{12})\w+/, '$1')}`}
                {withDigest && (
                  <span className="under">
                    SHA-256 <code>{digest.slice(0, 12)}</code>
                  </span>
                )}
              </span>
            </small>
          );
        })}
      {isCut && (
        <button type="button" className="button small quiet" onClick={() => setWhole(true)}>
          Show every place
        </button>
      )}
      {!isCut && citations.length >= MOST && (
        <small>Only the first {MOST.toLocaleString('en-US')} are listed.</small>
      )}
    </div>
  );
}
