# yaml-language-server: $schema=../../../model.schema.json
model: treasury/liquidity-report
validFrom: 2025-07-01
reason: First model of the liquidity report and its quarter-end reconciliation

datasets:
  - id: report
    namespace: reports://regulatory
    name: liquidity-coverage
    type: report
    system: Regulatory reporting
    owners: [treasury, { party: amara-okafor, role: steward }]
    policies: [keep-ten-years, bcbs-239]
    exceptions:
      - { policy: confidential, reason: The report holds only totals that the bank publishes. }
    fields:
      - { name: liquid-assets, terms: [hqla] }
      - { name: net-outflows, terms: [net-outflows] }
      - { name: coverage-ratio }
  - id: workbook
    namespace: sharepoint://treasury
    name: Liquidity reconciliation.xlsx
    type: spreadsheet
    system: Treasury spreadsheets
    owners: [amara-okafor]
  - id: position
    namespace: postgres://warehouse:5432
    name: bank.marts.liquidity_position
    owners: [treasury]
  - id: statements
    namespace: mail://treasury
    name: central-bank-statements
    type: file-feed
    system: Treasury mailbox

  # Events tell how these are written. Only their owners need saying.
  - { namespace: postgres://warehouse:5432, name: bank.marts.liquid_assets, owners: [treasury] }
  - { namespace: postgres://warehouse:5432, name: bank.marts.net_outflows, owners: [treasury] }
  - { namespace: postgres://warehouse:5432, name: bank.core.balances, owners: [data-platform] }
  - { namespace: postgres://warehouse:5432, name: bank.core.prices, owners: [market-data] }

jobs:
  - namespace: manual://treasury
    name: quarter-end-reconciliation
    type: manual-process
    system: Treasury spreadsheets
    description: Agrees the warehouse's position with the central bank's statements, and books the differences.
    owners: [amara-okafor]
    control:
      performer: amara-okafor
      frequency: quarterly
      description: A second person agrees each total with the central bank's statement.
      evidence: sharepoint://treasury/sign-offs
    inputs: [position, statements]
    outputs: [workbook]
    mappings:
      - from: [position.liquid_assets, statements.reserves]
        to: workbook.Liquid assets
        rule: add reserves not yet booked
      - { from: [position.net_outflows], to: workbook.Net outflows }
  - namespace: manual://treasury
    name: file-liquidity-report
    type: manual-process
    system: Regulatory reporting
    owners: [treasury]
    control:
      {
        performer: finance-control,
        frequency: quarterly,
        description: The filed figures are read back against the workbook.,
      }
    inputs: [workbook]
    outputs: [report]
    mappings:
      - { from: [workbook.Liquid assets], to: report.liquid-assets }
      - { from: [workbook.Net outflows], to: report.net-outflows }
      - from: [workbook.Liquid assets, workbook.Net outflows]
        to: report.coverage-ratio
        rule: liquid assets / net outflows
