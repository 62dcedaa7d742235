schema: schema.sql
result: hq
sites: {hq: {}, a: {}, b: {}, c: {}}
network: {latency: 0, bandwidth: 1}
tables:
  nothing: {data: data/nothing.csv, at: a}
  frozen: {data: data/frozen.csv, at: c}
  dept: {data: data/dept.csv, rows: 1000, fragments: {d1: {columns: [id, name], at: a}, d2: {columns: [id, region], at: b}, d3: {columns: [id, budget], at: c}}}
  proj: {data: data/proj.csv, at: [a, c]}
  work: {data: data/work.csv, rows: 100000, fragments: {w1: {where: "hours < 10", at: a}, w2: {where: "(hours < 10) IS NOT TRUE", at: b}}}
  emp:
    data: data/emp.csv
    fragments:
      who1: {columns: [id, name, dept_id, boss_id, title], where: "title IN ('dev', 'lead')", at: a}
      who2: {columns: [id, name, dept_id, boss_id, title], where: "title NOT IN ('dev', 'lead') OR title IS NULL", at: b}
      pay1: {columns: [id, salary, hired], where: "salary >= 3000", at: c}
      pay2: {columns: [id, salary, hired], where: "salary < 3000 OR salary IS NULL", at: a}
  shop: {data: data/shop.csv, fragments: {s1: {columns: [zone, no, name, open], where: "open", at: a}, s2: {columns: [zone, no, name, open], where: "open IS NOT TRUE", at: b}, s3: {columns: [zone, no, rate, since], where: "since <= '2020-01-01'", at: c}, s4: {columns: [zone, no, rate, since], where: "since > '2020-01-01' OR since IS NULL", at: a}}}
  item: {data: data/item.csv, fragments: {i1: {where: "zone <= 'n'", at: c}, i2: {where: "zone > 'n'", at: b}}}
  sale: {data: data/sale.csv, rows: 50000, fragments: {t1: {where: "amount <= 1.5", at: a}, t2: {where: "amount > 1.5 AND amount < 2", at: b}, t3: {where: "amount >= 2 OR amount IS NULL", at: c}}}
