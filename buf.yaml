version: v2
modules:
  - path: proto
# Names and field numbers are Agones's, so style rules do not apply. Breaking the wire or the JSON does.
breaking:
  use: [WIRE_JSON]
