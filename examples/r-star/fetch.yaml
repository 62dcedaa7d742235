# A few outer rows match little of a large inner, and the answer is wanted where the outer is.
result: r_site
sites: {r_site: {}, s_site: {}, third: {}}
tables:
  r:
    at: r_site
    rows: 10
    columns: {a: {type: integer, width: 4, distinct: 10}, rest: {type: text, width: 96}}
  s:
    at: s_site
    rows: 10000
    indexes: a
    columns: {a: {type: integer, width: 4, distinct: 5000}, rest: {type: text, width: 96}}
