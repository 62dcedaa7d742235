# The layout of the tables in schema.sql. There, a parent comes before its children.
tables:
  k: {clustered: id, indexes: [a]}
  r: {indexes: [a, b]}
  t: {ordered: a, indexes: [[b, a]]}
  c: {links: [k_id, p_id]}
  p: # cut by ranges
    fragments:
      p1: {where: "id < 1"}
      p2: {where: "id >= 1 AND id < 3"}
      p3: {where: "id >= 3"}
  d: # follows its parent
    fragments:
      d1: {follows: p1, join: "d.p_id = p.id"}
      d2: {follows: p2, join: "d.p_id = p.id"}
      d3: {follows: p3, join: "d.p_id = p.id"}
  g: # cut by a list
    fragments:
      g1: {where: "a IN (0, 2)"}
      g2: {where: "a NOT IN (0, 2) OR a IS NULL"}
  v: # cut by columns, and one slice by rows
    fragments:
      v1: {columns: [id, a]}
      v2: {columns: [id, b], where: "id <= 1"}
      v3: {columns: [id, b], where: "id > 1"}
