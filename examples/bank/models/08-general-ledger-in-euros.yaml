# yaml-language-server: $schema=../../../model.schema.json
model: finance/general-ledger
validFrom: 2026-05-04
reason: Ledger release 26.2 keeps balances in euros, in a field of their own

datasets:
  - id: master
    namespace: zos://plex1
    name: PROD.GL.MASTER
    type: mainframe-dataset
    system: General ledger
    origin: true
    owners: [finance-control]
    policies: [confidential]
    fields:
      - { name: GL-ACCT-NO, type: X(12) }
      - { name: GL-HOLDER-ID, type: X(10), policies: [personal-data] }
      - { name: GL-PRODUCT, type: X(4) }
      - { name: GL-BAL-AMT, type: S9(13)V99 }
      - { name: GL-BAL-EUR, type: S9(15)V99, terms: [closing-balance] }
  - id: extract
    namespace: zos://plex1
    name: PROD.GL.BALANCES
    type: mainframe-dataset
    system: General ledger
    owners: [finance-control]
    fields:
      - { name: ACCT-NO, type: X(12) }
      - { name: HOLDER-ID, type: X(10) }
      - { name: PRODUCT, type: X(4) }
      - { name: BAL-EUR, type: S9(15)V99, terms: [closing-balance] }
  - id: landing
    namespace: s3://meridian-landing
    name: gl/balances
    type: file-feed
    system: Landing zone
    owners: [data-platform]

jobs:
  - namespace: zos://plex1
    name: GLEXTR01
    type: mainframe-job
    system: General ledger
    owners: [mainframe-ops]
    inputs: [master]
    outputs: [extract]
    mappings:
      - { from: [master.GL-ACCT-NO], to: extract.ACCT-NO }
      - { from: [master.GL-HOLDER-ID], to: extract.HOLDER-ID }
      - { from: [master.GL-PRODUCT], to: extract.PRODUCT }
      - { from: [master.GL-BAL-EUR], to: extract.BAL-EUR }
  - namespace: mft://gateway
    name: ledger-transfer
    type: file-transfer
    system: File gateway
    owners: [mainframe-ops]
    inputs: [extract]
    outputs: [landing]
    mappings:
      - { from: [extract.ACCT-NO], to: landing.account }
      - { from: [extract.HOLDER-ID], to: landing.holder }
      - { from: [extract.PRODUCT], to: landing.product }
      - { from: [extract.BAL-EUR], to: landing.amount_eur, rule: unpack COMP-3 }
