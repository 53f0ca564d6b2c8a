# yaml-language-server: $schema=../../../model.schema.json
model: governance/glossary
validFrom: 2026-05-18
reason: Assets that can be pledged now count as liquid
maintainers: [data-office]

terms:
  - id: closing-balance
    name: Closing balance
    definition: The balance after the day's last posting.
    owners: [finance-control]
  - {
      id: liquidity,
      name: Liquidity,
      definition: The ability to meet payments as they fall due.,
      owners: [treasury],
    }
  - id: hqla
    name: High-quality liquid assets
    definition: Unencumbered assets that can be sold or pledged within 30 days, at bid value after haircuts.
    synonyms: [HQLA, Liquidity buffer]
    parent: liquidity
    critical: true
    owners: [treasury]
  - id: net-outflows
    name: Net cash outflows
    definition: What the bank expects to pay out over 30 days of stress, less what it expects to receive.
    parent: liquidity
    critical: true
    owners: [treasury]
