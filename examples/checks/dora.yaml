# yaml-language-server: $schema=../../model.schema.json
# A starting point, to adapt with your own compliance staff. Passing these checks does not show compliance.
# Apply this file, then give `policies: [dora]` to each report or dataset that supports a critical function.
# DORA also asks for independent approval of changes and for protected logs; no check can test those.
model: checks/dora
validFrom: 2020-01-01
reason: Starter checks for digital operational resilience

policies:
  - id: dora
    name: DORA
    kind: regulation
    reference: Regulation (EU) 2022/2554
    checks:
      - require: owner
        of: upstream
        description: Each dependency must be mapped to someone who answers for it.
      - require: attestation
        days: 365
        description: The map of dependencies must be reviewed yearly.
