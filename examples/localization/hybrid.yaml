result: hq
sites: {hq: {}, s1: {}, s2: {}, s3: {}}
tables:
  emp:
    rows: 400
    columns: {eno: {type: text}, ename: {type: text}, title: {type: text, not_null: true, distinct: 8}}
    key: [eno]
    fragments:
      emp1: {where: "eno <= 'E4'", columns: [eno, ename], at: s1}
      emp2: {where: "eno > 'E4'", columns: [eno, ename], at: s2}
      emp3: {columns: [eno, title], at: s3}
