import type { ReactNode } from 'react';
import type { CoverageQuery, FindingKind } from '../generated/graphql.js';
import { refOf } from '../graph/graph.js';
import { useRole } from '../session/session.js';
import { DialogButton } from '../ui/DialogButton.js';
import { Empty } from '../ui/Loaded.js';
import { Badge } from '../ui/marks.js';
import { NodeLink } from '../ui/nodes.js';
import { Card } from '../ui/Page.js';
import { Some } from '../ui/Some.js';
import { nodeCells, WorkbookButton } from '../ui/Workbook.js';
import { AcceptDialog } from './AcceptDialog.js';

const KINDS: Partial<Record<FindingKind, string>> = {
  INCOMPLETE: 'Not all checked',
  GAP: 'Gap',
  BLIND_SPOT: 'Blind spot',
  CHECK_VIOLATED: 'Check violated',
  UNOWNED: 'No owner',
  REVIEW_OVERDUE: 'Review overdue',
  ATTESTATION_STALE: 'Attestation stale',
  RENAMED: 'Renamed without its governance',
  RAN_AFTER_RETIREMENT: 'Ran after retirement',
  DISAGREEMENT: 'Sources disagree',
};

export function FindingsCard({ findings }: Pick<CoverageQuery['coverage'], 'findings'>): ReactNode {
  const mayModel = useRole('MODELER');
  return (
    <Card title={`Findings (${findings.length})`}>
      {findings.length === 0 && <Empty>No gap, no unowned source, no violated check.</Empty>}
      <Some items={findings}>
        {(shown) => (
          <ul className="list">
            {shown.map(({ kind, node, message, blindSpot, uncertain }) => (
              <li key={node.id + message}>
                <div className="card-head">
                  <NodeLink node={node} />
                  <Badge tone="warn">
                    {KINDS[kind] ?? kind}
                    {uncertain && ', uncertain'}
                  </Badge>
                </div>
                <small className="under">{message}</small>
                {blindSpot && mayModel && (
                  <DialogButton
                    label="Accept"
                    className="button small"
                    fullLabel={`Accept ${blindSpot} of ${node.name}`}
                  >
                    {(close) => (
                      <AcceptDialog of={refOf(node)} id={blindSpot} message={message} close={close} />
                    )}
                  </DialogButton>
                )}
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
