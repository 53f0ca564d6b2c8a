# yaml-language-server: $schema=../../../model.schema.json
model: markets/prices
validFrom: 2025-07-01
reason: First model of the vendor's price feed

datasets:
  - id: northgate
    namespace: sftp://feeds.northgate.example
    name: eod/bond-prices.csv
    type: file-feed
    system: Northgate Pricing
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
    inputs: [northgate]
    outputs: [landing]
    mappings:
      - { from: [northgate.ISIN], to: landing.isin }
      - { from: [northgate.CLOSE], to: landing.price }
