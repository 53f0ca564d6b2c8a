#!/bin/sh
# Needs OPENLINEAGE_URL, OPENLINEAGE_API_KEY and the listener's jar in OPENLINEAGE_SPARK_JAR.
# Writes its data into the current folder.
export SPARK_LOCAL_IP=127.0.0.1
exec spark-submit --master 'local[1]' --driver-class-path "$OPENLINEAGE_SPARK_JAR" "$(dirname "$0")/job.py"
