"""Copies a delivered file, loads it into SQLite and totals it there."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset, task
from openlineage.client.event_v2 import Dataset

DATA = Path(__file__).resolve().parent.parent / "data"
DELIVERED = DATA / "delivered.csv"
STAGED = DATA / "staged.csv"


def table(name):
    return Dataset(namespace="sqlite://bank", name=name)


with DAG("payments", default_args={"owner": "treasury"}):
    # Airflow cannot see into a shell command, Python code or SQLite, so each task declares its datasets.
    stage = BashOperator(
        task_id="stage",
        bash_command="cp delivered.csv staged.csv",
        cwd=str(DATA),
        inlets=[Asset(DELIVERED.as_uri())],
        outlets=[Asset(STAGED.as_uri())],
    )

    @task(inlets=[Asset(STAGED.as_uri())], outlets=[table("payments")])
    def load():
        with STAGED.open() as file, closing(sqlite3.connect(DATA / "bank.db")) as bank, bank:
            bank.execute("create table if not exists payments (country text, cents integer)")
            bank.executemany("insert into payments values (:country, :cents)", csv.DictReader(file))

    total = SQLExecuteQueryOperator(
        task_id="total",
        conn_id="bank",
        sql="create table totals as select country, sum(cents) as cents from payments group by country",
        inlets=[table("payments")],
        outlets=[table("totals")],
    )

    stage >> load() >> total
