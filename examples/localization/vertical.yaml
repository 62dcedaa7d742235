result: hq
sites: {hq: {}, s1: {}, s2: {}, s3: {}}
tables:
  emp:
    rows: 400
    columns: {eno: {type: text}, ename: {type: text}, title: {type: text, not_null: true, distinct: 8}}
    key: [eno]
    fragments:
      emp1: {columns: [eno, ename], at: s1}
      emp2: {columns: [eno, title], at: s2}
