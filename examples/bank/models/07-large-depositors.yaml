# yaml-language-server: $schema=../../../model.schema.json
model: finance/large-depositors
validFrom: 2025-07-01
reason: First model of the report on large depositors

datasets:
  - id: report
    namespace: reports://regulatory
    name: large-depositors
    type: report
    system: Regulatory reporting
    owners: [finance-control]
    policies: [keep-ten-years, dora]
    fields: [depositor, depositor-key, { name: total, terms: [closing-balance] }]
  - id: workbook
    namespace: sharepoint://finance
    name: Large depositors.xlsx
    type: spreadsheet
    system: Finance spreadsheets
    owners: [finance-control]
  - id: concentration
    namespace: postgres://warehouse:5432
    name: bank.marts.deposit_concentration
    owners: [finance-control]
  - { id: extract, namespace: zos://plex1, name: PROD.GL.BALANCES }

jobs:
  - namespace: manual://finance
    name: name-large-depositors
    type: manual-process
    system: Finance spreadsheets
    owners: [finance-control]
    inputs: [concentration, extract]
    outputs: [workbook]
    mappings:
      - { from: [extract.HOLDER-ID], to: workbook.Depositor, rule: look up the twenty largest }
      - { from: [concentration.holder_hash], to: workbook.Key }
      - { from: [concentration.total], to: workbook.Total }
  - namespace: manual://finance
    name: file-large-depositors
    type: manual-process
    system: Regulatory reporting
    owners: [finance-control]
    inputs: [workbook]
    outputs: [report]
    mappings:
      - { from: [workbook.Depositor], to: report.depositor }
      - { from: [workbook.Key], to: report.depositor-key }
      - { from: [workbook.Total], to: report.total }
