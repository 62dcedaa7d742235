# A small outer, and the answer is wanted where the inner is.
result: s_site
sites: {r_site: {}, s_site: {}, third: {}}
tables:
  r:
    at: r_site
    rows: 100
    columns: {a: {type: integer, width: 4, distinct: 100}, rest: {type: text, width: 96}}
  s:
    at: s_site
    rows: 10000
    indexes: a
    columns: {a: {type: integer, width: 4, distinct: 5000}, rest: {type: text, width: 96}}
