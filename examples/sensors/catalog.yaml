# Readings are stored at the campus where they are taken. A sensor's number is its building's, then three digits.
result: office
sites: {office: {}, north: {}, south: {}}
network: {latency: 0.02, bandwidth: 1250000}
tables:
  reading:
    columns:
      sensor: {type: integer, not_null: true, distinct: 4000, min: 1000, max: 4999}
      celsius: {type: double precision, min: -20, max: 60}
    fragments:
      reading_north: {where: "sensor < 3000", at: north, rows: 2000000}
      reading_south: {where: "sensor >= 3000", at: south, rows: 2000000}
