# yaml-language-server: $schema=../../model.schema.json
# A starting point, to adapt with your own compliance staff. Passing these checks does not show compliance.
# Apply this file, then give each risk report `policies: [bcbs-239]`.
model: checks/bcbs-239
validFrom: 2020-01-01
reason: Starter checks for risk data aggregation and reporting

policies:
  - id: bcbs-239
    name: BCBS 239
    kind: regulation
    reference: Basel Committee, Principles for effective risk data aggregation and risk reporting
    checks:
      - require: owner
        of: upstream
        description: Someone must be accountable for each step from capture onward.
      - require: term
        of: fields
        description: Each line must be defined in the dictionary.
      - require: control
        of: upstream
        types: [manual-process, spreadsheet]
        description: Manual work must be documented, with its control.
      - require: attestation
        description: The lineage must be signed off as complete and current.
