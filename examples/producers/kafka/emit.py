"""Reports runs of one job through the transport in openlineage.yml, and prints each run's id.

Usage: python emit.py [JOB [RUNS]]
"""

import sys
from datetime import datetime, timezone

from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.uuid import generate_new_uuid

WAREHOUSE = "postgres://warehouse:5432"


def main(job="load-orders", runs="1"):
    client = OpenLineageClient()
    for _ in range(int(runs)):
        run = Run(runId=str(generate_new_uuid()))
        for state in (RunState.START, RunState.COMPLETE):
            client.emit(
                RunEvent(
                    eventType=state,
                    eventTime=datetime.now(timezone.utc).isoformat(),
                    run=run,
                    job=Job(namespace="shop", name=job),
                    inputs=[InputDataset(namespace=WAREHOUSE, name="shop.raw.orders")],
                    outputs=[OutputDataset(namespace=WAREHOUSE, name="shop.marts.orders")],
                )
            )
        print(run.runId)
    client.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
