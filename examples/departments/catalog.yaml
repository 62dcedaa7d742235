result: site3
sites: {site1: {}, site2: {}, site3: {}}
tables:
  employee:
    at: site1
    rows: 1000
    columns:
      eid: {type: text, width: 10}
      name: {type: text, width: 20}
      salary: {type: numeric, width: 20}
      did: {type: text, width: 10, distinct: 50}
    key: [eid]
  department:
    at: site2
    rows: 50
    columns:
      did: {type: text, width: 10}
      dname: {type: text, width: 20}
    key: [did]
