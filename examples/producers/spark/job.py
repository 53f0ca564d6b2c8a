"""Loads a CSV file into a Hive table, then reads that table by name and by path. Last, it rewrites, renames and drops some tables."""

import os
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

here = Path.cwd()
spark = (
    SparkSession.builder.appName("payments")
    .config("spark.extraListeners", "io.openlineage.spark.agent.OpenLineageSparkListener")
    .config("spark.openlineage.namespace", "spark")
    .config("spark.openlineage.transport.type", "http")
    .config("spark.openlineage.transport.url", os.environ["OPENLINEAGE_URL"])
    .config("spark.openlineage.transport.auth.type", "api_key")
    .config("spark.openlineage.transport.auth.apiKey", os.environ["OPENLINEAGE_API_KEY"])
    .config("spark.openlineage.transport.compression", "gzip")
    # The rest suits a small local run, and has no bearing on lineage.
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.shuffle.partitions", "1")
    .config("spark.sql.warehouse.dir", str(here / "warehouse"))
    .enableHiveSupport()
    .getOrCreate()
)

payments = spark.read.csv(
    str(Path(__file__).resolve().parent / "payments.csv"),
    header=True,
    schema="email string, country string, cents int, status string",
)
settled = payments.where(F.col("status") == "settled").select(
    F.sha2("email", 256).alias("customer"), "country", (F.col("cents") / 100).alias("amount")
)
settled.write.saveAsTable("settled")

spark.sql("create table totals stored as parquet as select country, sum(amount) as total from settled group by country")

spark.read.parquet(str(here / "warehouse" / "totals")).select("total").write.json(str(here / "export"))

for statement in [
    # A table is rewritten in place.
    "create table balances stored as textfile as select country, amount from settled",
    "insert overwrite table balances select country, round(amount) from balances",
    # Two tables are built under one staging name.
    "create table staging using parquet as select customer from settled",
    "alter table staging rename to customers",
    "create table staging using parquet as select country from totals",
    "alter table staging rename to countries",
    # A table is dropped and created again from another source, and a second one stays dropped.
    "create table sample using parquet as select country from settled",
    "drop table sample",
    "create table sample using parquet as select country from totals",
    "drop table customers",
]:
    spark.sql(statement)

# Stopping waits for the listener to send what it still holds.
spark.stop()
