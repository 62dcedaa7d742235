schema: schema.sql
result: hq
sites: {hq: {}, a: {}, b: {}, c: {}}
network: {latency: 0, bandwidth: 1}
tables:
  nothing: {data: data/nothing.csv, fragments: {no1: {where: "id < 0", at: a}, no2: {where: "id >= 0", at: b}}}
  frozen: {data: data/frozen.csv, at: c}
  dept: {data: data/dept.csv, fragments: {d1: {where: "region = 'east'", at: a}, d2: {where: "region <> 'east'", at: b}, d3: {where: "region IS NULL", at: c}}}
  proj: {data: data/proj.csv, fragments: {p1: {follows: d1, join: "proj.dept_id = dept.id", at: a}, p2: {follows: d2, join: "proj.dept_id = dept.id", at: b}, p3: {follows: d3, join: "proj.dept_id = dept.id", at: c}}}
  emp:
    data: data/emp.csv
    fragments:
      emp1: {where: "id <= 7", at: a}
      emp2: {where: "id BETWEEN 8 AND 99", at: b}
      emp3: {where: "id > 99", at: c}
  work:
    data: data/work.csv
    fragments:
      work1: {follows: emp1, join: "work.emp_id = emp.id", at: a}
      work2: {follows: emp2, join: "work.emp_id = emp.id", at: b}
      work3: {follows: emp3, join: "work.emp_id = emp.id", at: c}
  shop: {data: data/shop.csv, fragments: {s1: {where: "zone = 'n ' AND no = 1", at: a}, s2: {where: "zone <> 'n' OR no <> 1", at: b}}}
  item: {data: data/item.csv, fragments: {i1: {follows: s1, join: "item.zone = shop.zone AND item.no = shop.no", at: a}, i2: {follows: s2, join: "item.zone = shop.zone AND item.no = shop.no", at: b}}}
  sale: {data: data/sale.csv, fragments: {t1: {where: "day < '2020-01-01'", at: a}, t2: {where: "day = '2020-01-01'", at: b}, t3: {where: "day > '2020-01-01' OR day IS NULL", at: c}}}
