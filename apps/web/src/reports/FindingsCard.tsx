import type { ReactNode } from 'react';
import type { CoverageQuery, FindingKind } from '../generated/graphql.js';
import { Empty } from '../ui/Loaded.js';
import { Badge } from '../ui/marks.js';
import { NodeLink } from '../ui/nodes.js';
import { Card } from '../ui/Page.js';
import { Some } from '../ui/Some.js';
import { nodeCells, WorkbookButton } from '../ui/Workbook.js';

const KINDS: Partial<Record<FindingKind, string>> = {
  INCOMPLETE: 'Not all checked',
  GAP: 'Gap',
  CHECK_VIOLATED: 'Check violated',
  UNOWNED: 'No owner',
  REVIEW_OVERDUE: 'Review overdue',
  ATTESTATION_STALE: 'Attestation stale',
  RENAMED: 'Renamed without its governance',
  RAN_AFTER_RETIREMENT: 'Ran after retirement',
  DISAGREEMENT: 'Models disagree',
};

export function FindingsCard({ findings }: Pick<CoverageQuery['coverage'], 'findings'>): ReactNode {
  return (
    <Card title={`Findings (${findings.length})`}>
      {findings.length === 0 && <Empty>No gap, no unowned source, no violated check.</Empty>}
      <Some items={findings}>
        {(shown) => (
          <ul className="list">
            {shown.map(({ kind, node, message, uncertain }) => (
              <li key={node.id + message}>
                <div className="card-head">
                  <NodeLink node={node} />
                  <Badge tone="warn">
                    {KINDS[kind] ?? kind}
                    {uncertain && ', uncertain'}
                  </Badge>
                </div>
                <small className="under">{message}</small>
              </li>
            ))}
          </ul>
        )}
      </Some>
      {findings.length > 0 && (
        <WorkbookButton
          label="Findings"
          rows={() =>
            findings.map(({ kind, node, message, uncertain }) => ({
              Finding: KINDS[kind] ?? kind,
              ...nodeCells(node),
              Message: message,
              Uncertain: uncertain,
            }))
          }
        />
      )}
    </Card>
  );
}
