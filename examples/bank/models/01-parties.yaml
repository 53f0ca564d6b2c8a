# yaml-language-server: $schema=../../../model.schema.json
model: governance/parties
validFrom: 2025-06-30
reason: Teams and people of the liquidity programme
maintainers: [data-office]

parties:
  - { id: data-office, kind: team, name: Data Office }
  - { id: finance-control, kind: team, name: Finance Control }
  - { id: mainframe-ops, kind: team, name: Mainframe Operations }
  - { id: market-data, kind: team, name: Market Data }
  - { id: data-platform, kind: team, name: Data Platform }
  - { id: treasury, kind: team, name: Group Treasury, knownAs: ['team:treasury-analytics'] }
  - { id: amara-okafor, kind: person, name: Amara Okafor }
  - { id: jonas-lindqvist, kind: person, name: Jonas Lindqvist }

namespaces:
  - { namespace: spark://meridian, owners: [data-platform] }
  - { namespace: postgres://warehouse:5432, owners: [{ party: data-platform, role: custodian }] }
