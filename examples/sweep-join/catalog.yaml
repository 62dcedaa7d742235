tables:
  outage:
    rows: 20000
    columns:
      id: {type: integer, distinct: 20000}
      began: {type: timestamp}
      ended: {type: timestamp}
  alarm:
    rows: 50000
    columns:
      id: {type: integer, distinct: 50000}
      raised: {type: timestamp}
