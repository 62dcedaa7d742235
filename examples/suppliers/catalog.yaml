result: any
sites: {detroit: {}, chicago: {}, columbus: {}}
tables:
  supplier:
    at: detroit
    rows: 10000
    key: sno
    columns:
      sno: {type: text, width: 10}
      city: {type: text, width: 90, distinct: 10}
  shipment:
    at: detroit
    rows: 1000000
    key: [sno, pno]
    columns:
      sno: {type: text, width: 10, references: supplier, distinct: 10000}
      pno: {type: text, width: 10, references: part, distinct: 100000}
      details: {type: text, width: 80} # fills the row to 100 bytes
  part:
    at: chicago
    rows: 100000
    key: pno
    columns:
      pno: {type: text, width: 10}
      color: {type: text, width: 90, distinct: 20, mcv: [[Red, 0.0001]]}
