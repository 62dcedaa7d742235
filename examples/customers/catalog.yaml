result: site1
sites: {site1: {}, site2: {}}
tables:
  customer:
    at: site1
    rows: 10000
    key: custno
    columns:
      custno: {type: text, width: 10}
      custname: {type: text, width: 50}
      zipcode: {type: integer, width: 10, distinct: 10000, min: 0, max: 100000}
      sic: {type: text, width: 5}
  orders:
    at: site2
    rows: 400000
    key: orderno
    columns:
      orderno: {type: text, width: 10}
      custno: {type: text, width: 10, not_null: true, references: customer, distinct: 10000}
      orderdate: {type: date, width: 4}
      amount: {type: numeric, width: 6, distinct: 100000, min: 0, max: 5000}
