# yaml-language-server: $schema=../../../model.schema.json
model: treasury/handovers
validFrom: 2026-06-01
reason: Jonas Lindqvist takes over from Amara Okafor

handovers:
  - { from: amara-okafor, to: jonas-lindqvist, on: 2026-06-01 }
