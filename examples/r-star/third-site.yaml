# The answer is larger than both inputs, and is wanted at a third site.
result: third
sites: {r_site: {}, s_site: {}, third: {}}
tables:
  r:
    at: r_site
    rows: 1000
    columns: {a: {type: integer, width: 4, distinct: 100}, rest: {type: text, width: 96}}
  s:
    at: s_site
    rows: 500
    indexes: a
    columns: {a: {type: integer, width: 4, distinct: 100}, rest: {type: text, width: 96}}
