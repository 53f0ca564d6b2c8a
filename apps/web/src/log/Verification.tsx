import { useMutation } from '@tanstack/react-query';
import { Download, ShieldCheck } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { request } from '../api/request.js';
import type { VerifyQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { save } from '../ui/download.js';
import { Problem } from '../ui/Loaded.js';
import { count } from '../ui/marks.js';
import { Card } from '../ui/Page.js';

const VERIFY = graphql(`
  query Verify($after: String) {
    verify(after: $after) {
      commit
      nextCursor
      stage
      progress
      faultCount
      faults {
        place
        message
      }
      jobsPassedOver
      checked {
        commits
        events
        claims
        indexRows
      }
      erased {
        names
        maskedEvents
        texts
        events
        expiredEvents
        reasons
        principals
      }
    }
  }
`);

const CHECKPOINT = graphql(`
  query Checkpoint {
    checkpoint {
      note
      size
    }
  }
`);

type Step = VerifyQuery['verify'];

export function Verification(): ReactNode {
  const [step, setStep] = useState<Step | null>(null);
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);
  const verify = useMutation({
    async mutationFn() {
      const { signal } = (running.current = new AbortController());
      const faults: Step['faults'] = [];
      let after: string | null | undefined;
      setStep(null);
      do {
        const { verify: next }: VerifyQuery = await request(VERIFY, { after }, signal);
        faults.push(...next.faults);
        setStep({ ...next, faults: [...faults] });
        after = next.nextCursor;
      } while (after);
    },
  });
  const keep = useMutation({
    async mutationFn() {
      const { note, size } = (await request(CHECKPOINT, {})).checkpoint;
      save(new Blob([note]), `varve-checkpoint-${size}.txt`);
    },
  });
  return (
    <Card
      title="Verification"
      lead={
        <small>
          Works out every digest again, and compares the indexes with the claims. Only a checkpoint that
          someone else keeps can expose an administrator who rewrites it all.
        </small>
      }
      actions={
        <>
          <button
            type="button"
            className="button primary"
            aria-busy={verify.isPending}
            onClick={() => verify.isPending || verify.mutate()}
          >
            <ShieldCheck aria-hidden /> {verify.isPending ? 'Verifying…' : 'Verify the ledger'}
          </button>
          <button type="button" className="button" onClick={() => keep.mutate()}>
            <Download aria-hidden /> Keep a checkpoint
          </button>
        </>
      }
    >
      <Problem error={verify.error ?? keep.error} />
      {verify.isPending && (
        <label className="row muted">
          <progress value={step?.progress ?? 0} /> Checking {step?.stage ?? 'commits'}
        </label>
      )}
      {verify.isSuccess && step && <Verdict {...step} />}
      {keep.isSuccess && (
        <small>
          Keep it outside the bank’s systems. <code>varve verify --checkpoint FILE</code> will prove that the
          ledger still extends it.
        </small>
      )}
    </Card>
  );
}

function Verdict({ commit, faultCount, faults, checked, erased, jobsPassedOver }: Step): ReactNode {
  const gone = Object.values(erased).reduce((sum, some) => sum + some, 0);
  return (
    <div role="status" className="stack">
      <div className={faultCount === 0 ? 'notice good' : 'notice bad'}>
        <p>
          <strong>
            {faultCount === 0
              ? `The ledger is sound, up to commit ${commit}.`
              : `The ledger has ${count(faultCount, 'fault')}.`}
          </strong>{' '}
          Checked: {count(checked.commits, 'commit')}, {count(checked.events, 'event')},{' '}
          {count(checked.claims, 'claim')} and {count(checked.indexRows, 'index row')}.
          {gone > 0 && ` ${count(gone, 'item has', 'items have')} been erased, on the record.`}
          {jobsPassedOver > 0 &&
            ` The runs of ${count(jobsPassedOver, 'job')} were too many to check, or wait for an upgrade.`}
        </p>
      </div>
      {faults.length > 0 && (
        <ul className="list">
          {faults.map(({ place, message }, index) => (
            <li key={index}>
              <strong>{place}</strong>: {message}
            </li>
          ))}
          {faultCount > faults.length && <li className="muted">and {faultCount - faults.length} more</li>}
        </ul>
      )}
    </div>
  );
}
