#!/bin/sh
# Needs OPENLINEAGE_URL and OPENLINEAGE_API_KEY. Runs the DAG once, with no scheduler or web server.
set -eu
cd "$(dirname "$0")"
export AIRFLOW__OPENLINEAGE__NAMESPACE=airflow

export AIRFLOW_HOME="$PWD"
export AIRFLOW__CORE__LOAD_EXAMPLES=false
export AIRFLOW_CONN_BANK="{\"conn_type\": \"sqlite\", \"host\": \"$PWD/data/bank.db\"}"
export SCARF_ANALYTICS=false DO_NOT_TRACK=1

airflow db migrate
airflow dags test payments
