# A small inner, and the answer is wanted where the outer is.
result: r_site
sites: {r_site: {}, s_site: {}, third: {}}
tables:
  r:
    at: r_site
    rows: 10000
    columns: {a: {type: integer, width: 4, distinct: 100}, rest: {type: text, width: 96}}
  s:
    at: s_site
    rows: 100
    indexes: a
    columns: {a: {type: integer, width: 4, distinct: 100}, rest: {type: text, width: 96}}
