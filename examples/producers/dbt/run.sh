#!/bin/sh
# Needs OPENLINEAGE_URL and OPENLINEAGE_API_KEY. Arguments go to dbt-ol.
set -eu
cd "$(dirname "$0")"
export OPENLINEAGE_NAMESPACE=dbt
export DBT_SEND_ANONYMOUS_USAGE_STATS=false

dbt-ol build --profiles-dir . "$@"
