result: any
sites: {here: {}, there: {}}
tables:
  r:
    at: here
    rows: 1000
    columns:
      a: {type: integer, distinct: 50, min: 0, max: 100}
      b: {type: integer, distinct: 10}
      skewed: {type: integer, distinct: 11, mcv: [[1, 0.6]]}
      bunched: {type: integer, histogram: [0, 10, 20, 30, 1000]}
      sparse: {type: integer, nulls: 0.25}
  s:
    at: here
    rows: 50
    columns: {k: {type: integer}, f: {type: integer, distinct: 5}}
    key: [k]
  pair:
    at: here
    rows: 2000
    columns: {p: {type: integer, distinct: 100, min: 0, max: 100}, q: {type: integer, distinct: 100}}
    key: [p, q]
  line: {at: here, rows: 90000, key: [doc, n], columns: {doc: {type: integer}, n: {type: integer, distinct: 3}}}
  uses: {at: here, rows: 8000, columns: {up: {type: integer, distinct: 100, min: 0, max: 100}, uq: {type: integer, distinct: 100}}}
  votes: {at: here, rows: 1000, columns: {down: {type: integer, distinct: 11, mcv: [[0, 0.99]], histogram: [0, 0, 0, 0, 50]}}}
  log:
    at: here
    rows: 100000
    columns: {day: {type: integer, distinct: 1000, correlation: -1}, page: {type: integer, distinct: 1000}}
    indexes: [day, page]
  visit:
    at: here
    rows: 73000
    columns:
      seen: {type: timestamptz, distinct: 73000, min: "2023-01-01 01:00+01", max: "2024-12-31 00:00+00"}
      mail: {type: text, distinct: 73000, histogram: [a@x, b@y, c@x, d@x]}
      tags: {type: "text[]", distinct: 2, mcv: [["{a}", 0.5], ["{b}", 0.5]]}
      about: {type: jsonb, distinct: 73000, mcv: [["{}", 0.001]]}
  note: {at: here, rows: 1, columns: {body: {type: text, width: 40}}}
  vacant: {at: there, rows: 0, columns: {v: {type: integer}}}
  valueless: {at: there, rows: 10, columns: {v: {type: integer, distinct: 0, nulls: 1}}}
  flat: {at: there, rows: 10, columns: {v: {type: integer, distinct: 1, min: 5, max: 5}}}
