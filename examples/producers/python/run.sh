#!/bin/sh
# Needs OPENLINEAGE_URL and OPENLINEAGE_API_KEY. Takes http, gzip or async.
exec python "$(dirname "$0")/emit.py" "$@"
