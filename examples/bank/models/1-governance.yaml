# yaml-language-server: $schema=../../../model.schema.json
model: governance/catalogue
validFrom: 2025-07-01
reason: Teams, terms and policies of the liquidity programme

parties:
  - { id: finance-control, kind: team, name: Finance Control }
  - { id: mainframe-ops, kind: team, name: Mainframe Operations }
  - { id: market-data, kind: team, name: Market Data }
  - { id: data-platform, kind: team, name: Data Platform }
  - { id: treasury, kind: team, name: Group Treasury }
  - { id: amara-okafor, kind: person, name: Amara Okafor }
  - { id: jonas-lindqvist, kind: person, name: Jonas Lindqvist }

terms:
  - { id: closing-balance, name: Closing balance, definition: The balance after the day's last posting. }
  - id: hqla
    name: High-quality liquid assets
    definition: Unencumbered assets that can be sold within 30 days, at market value after haircuts.
  - id: net-outflows
    name: Net cash outflows
    definition: What the bank expects to pay out over 30 days of stress, less what it expects to receive.

policies:
  - { id: confidential, name: Confidential, propagates: downstream }
  - { id: personal-data, name: Personal data, propagates: downstream }
  - { id: keep-ten-years, name: Keep for ten years }
