"""Reports a job that totals payments by customer: python emit.py [http|gzip|async]"""

import os
import sys
from datetime import datetime, timezone

from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import column_lineage_dataset as columns
from openlineage.client.facet_v2 import ownership_job, schema_dataset
from openlineage.client.uuid import generate_new_uuid

WAREHOUSE = "postgres://warehouse:5432"
PAYMENTS = "bank.raw.payments"
TRANSPORTS = {
    "http": {"type": "http"},
    "gzip": {"type": "http", "compression": "gzip"},
    "async": {"type": "async_http"},
}


def schema(**types):
    fields = [schema_dataset.SchemaDatasetFacetFields(name=name, type=type_) for name, type_ in types.items()]
    return schema_dataset.SchemaDatasetFacet(fields=fields)


def payment_field(field, type_, subtype, masking=False):
    how = columns.Transformation(type=type_, subtype=subtype, masking=masking)
    return columns.InputField(namespace=WAREHOUSE, name=PAYMENTS, field=field, transformations=[how])


payments = InputDataset(
    namespace=WAREHOUSE,
    name=PAYMENTS,
    facets={"schema": schema(email="text", amount="numeric", status="text")},
)
totals = OutputDataset(
    namespace=WAREHOUSE,
    name="bank.marts.totals",
    facets={
        "schema": schema(customer="text", total="numeric"),
        "columnLineage": columns.ColumnLineageDatasetFacet(
            fields={
                "customer": columns.Fields([payment_field("email", "DIRECT", "TRANSFORMATION", masking=True)]),
                "total": columns.Fields([payment_field("amount", "DIRECT", "AGGREGATION")]),
            },
            dataset=[payment_field("status", "INDIRECT", "FILTER")],
        ),
    },
)
job = Job(
    namespace="scripts",
    name="total-payments",
    facets={"ownership": ownership_job.OwnershipJobFacet(owners=[ownership_job.Owner(name="team:trésorerie")])},
)

client = OpenLineageClient(
    config={
        "transport": {
            **TRANSPORTS[sys.argv[1] if len(sys.argv) > 1 else "http"],
            "url": os.environ["OPENLINEAGE_URL"],
            "auth": {"type": "api_key", "apiKey": os.environ["OPENLINEAGE_API_KEY"]},
        }
    }
)
run = Run(runId=str(generate_new_uuid()))


def report(state, **datasets):
    now = datetime.now(timezone.utc).isoformat()
    client.emit(RunEvent(eventType=state, eventTime=now, run=run, job=job, **datasets))


report(RunState.START, inputs=[payments])
# The job's own work goes here. The events of a run add up, so its input need not be named again.
report(RunState.COMPLETE, outputs=[totals])
# The async transport sends from a queue, which this drains.
client.close()
