result: hq
sites: {hq: {}, s1: {}, s2: {}, s3: {}}
tables:
  emp:
    rows: 400
    columns: {eno: {type: text}, ename: {type: text}, title: {type: text, not_null: true, distinct: 8}}
    key: [eno]
    fragments:
      emp1: {where: "eno <= 'E3'", at: s1, rows: 100}
      emp2: {where: "eno > 'E3' AND eno <= 'E6'", at: s2, rows: 150}
      emp3: {where: "eno > 'E6'", at: s3, rows: 150}
  asg:
    rows: 1000
    columns: {eno: {type: text, not_null: true, references: emp}, pno: {type: text}, dur: {type: integer}}
    fragments:
      asg1: {where: "eno <= 'E3'", at: s1, rows: 250}
      asg2: {where: "eno > 'E3'", at: [s2, s3], rows: 750}
