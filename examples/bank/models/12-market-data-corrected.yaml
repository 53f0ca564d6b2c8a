# yaml-language-server: $schema=../../../model.schema.json
model: markets/prices
validFrom: 2025-07-01
reason: An audit found that Harbour had replaced Northgate as the price vendor on 1 February

datasets:
  - id: northgate
    namespace: sftp://feeds.northgate.example
    name: eod/bond-prices.csv
    type: file-feed
    system: Northgate Pricing
    origin: true
    owners: [market-data]
  - id: harbour
    validFrom: 2026-02-01
    namespace: sftp://files.harbour.example
    name: daily/evaluated-prices.psv
    type: file-feed
    system: Harbour Evaluations
    origin: true
    owners: [market-data]
  - id: landing
    namespace: s3://meridian-landing
    name: vendor/prices
    type: file-feed
    system: Landing zone
    owners: [data-platform]

jobs:
  - namespace: mft://gateway
    name: price-transfer
    type: file-transfer
    system: File gateway
    owners: [market-data]
    inputs:
      - { dataset: northgate, validTo: 2026-01-31 }
      - { dataset: harbour, validFrom: 2026-02-01 }
    outputs: [landing]
    mappings:
      - { from: [northgate.ISIN, harbour.security_id], to: landing.isin }
      - { from: [northgate.CLOSE, harbour.evaluated_bid], to: landing.price }
