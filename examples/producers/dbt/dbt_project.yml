name: bank
version: 1.0.0
profile: bank
flags:
  send_anonymous_usage_stats: false
models:
  bank:
    +materialized: table
