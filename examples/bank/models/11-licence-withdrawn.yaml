# yaml-language-server: $schema=../../../model.schema.json
model: governance/policies
validFrom: 2026-07-01
reason: The price licence no longer restricts derived figures
maintainers: [data-office]

policies:
  - { id: confidential, name: Confidential, kind: classification, propagates: downstream }
  - id: personal-data
    name: Personal data
    kind: classification
    propagates: downstream
    checks:
      - { forbid: 'sharepoint://*', description: Shared folders may hold no personal data. }
  - { id: keep-ten-years, name: Keep for ten years, kind: retention, retention: 10 years }
