# yaml-language-server: $schema=../../../model.schema.json
model: treasury/central-bank-statements
validFrom: 2026-10-01
reason: The central bank's statements are an origin, which Treasury owns

datasets:
  - { namespace: mail://treasury, name: central-bank-statements, origin: true, owners: [treasury] }
