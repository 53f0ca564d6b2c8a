import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePages } from '../api/hooks.js';
import type { LoggedFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useDates } from '../time/dates.js';
import { Listed } from '../ui/Loaded.js';
import { count, words } from '../ui/marks.js';
import { Card, Page } from '../ui/Page.js';
import { Table } from '../ui/Table.js';
import { useAt, useQueryString } from '../url/params.js';
import { CommitMarks } from './CommitMarks.js';
import { Verification } from './Verification.js';

const LOG = graphql(`
  query Log($at: At, $intake: Boolean!, $after: String) {
    page: commits(at: $at, includeIntake: $intake, after: $after) {
      nextCursor
      items {
        ...Logged
      }
    }
  }
`);

const BACKDATED = graphql(`
  query Backdated($at: At, $after: String) {
    page: backdatedCommits(at: $at, after: $after) {
      nextCursor
      items {
        reachesBackTo
        commit {
          ...Logged
        }
      }
    }
  }
`);

const LISTS = { '': 'Changes by people', backdated: 'Backdated', all: 'All, with events' };

export default function LogPage(): ReactNode {
  const [search, setSearch] = useQueryString();
  const list = search.get('list') ?? '';
  return (
    <Page title="Commit log" lead="Every change, with who made it, who approved it and why.">
      <Verification />
      <Card
        title="Commits"
        actions={Object.entries(LISTS).map(([value, label]) => (
          <button
            key={value}
            type="button"
            className="button small"
            aria-pressed={value === list}
            onClick={() => setSearch({ list: value })}
          >
            {label}
          </button>
        ))}
      >
        {list === 'backdated' ? <Backdated /> : <Commits intake={list === 'all'} />}
      </Card>
    </Page>
  );
}

function Commits({ intake }: { readonly intake: boolean }): ReactNode {
  return (
    <Listed pages={usePages(LOG, { at: useAt(), intake })} empty="There are no such commits.">
      {(commits) => <CommitTable rows={commits.map((commit) => ({ commit }))} />}
    </Listed>
  );
}

function Backdated(): ReactNode {
  return (
    <Listed
      pages={usePages(BACKDATED, { at: useAt() })}
      empty="No commit has changed anything over a day before its own time."
    >
      {(rows) => <CommitTable rows={rows} />}
    </Listed>
  );
}

function CommitTable({
  rows,
}: {
  readonly rows: readonly { commit: LoggedFragment; reachesBackTo?: string | null }[];
}): ReactNode {
  const dates = useDates();
  return (
    <Table
      label="Commits"
      rows={rows}
      columns={[
        {
          title: 'Commit',
          cell: ({ commit: { number } }) => (
            <Link href={`/log/${number}`} aria-label={`Commit ${number}`}>
              {number}
            </Link>
          ),
          nowrap: true,
        },
        { title: 'Recorded', cell: ({ commit }) => dates.minute(commit.at), nowrap: true },
        {
          title: 'What and why',
          cell: ({ commit, reachesBackTo }) => (
            <>
              {commit.kind === 'INTAKE' ? count(commit.eventCount, 'event') : commit.reason}
              <small className="under">
                {commit.model ?? words(commit.kind)}
                {reachesBackTo !== undefined &&
                  ` · ${reachesBackTo === null ? 'holds for all time' : `reaches back to ${dates.day(reachesBackTo)}`}`}
              </small>
            </>
          ),
        },
        {
          title: 'By',
          cell: ({ commit: { actor, author } }) => (
            <span className="person">{actor === author ? actor : `${actor} for ${author}`}</span>
          ),
        },
        { title: 'Review', cell: ({ commit }) => <CommitMarks commit={commit} /> },
      ]}
    />
  );
}
