# yaml-language-server: $schema=../../../model.schema.json
model: governance/policies
validFrom: 2025-07-01
reason: Classes of data, and how long reports are kept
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
  - { id: licensed, name: Licensed market data, kind: classification, propagates: downstream }

datasets:
  - namespace: s3://meridian-landing
    name: vendor/prices
    fields:
      - { name: price, policies: [licensed] }
